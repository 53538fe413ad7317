const MAX_BYTES = 500e6;

/** Post the fields that have a value, report each step, and give the server's last event. */
export async function request(path, fields, onProgress, signal) {
  const body = new FormData();
  let bytes = 0;
  for (const [name, value] of Object.entries(fields)) {
    if (value) body.append(name, value);
    bytes += value?.size ?? 0;
  }
  if (bytes > MAX_BYTES) throw new Error(`The files may hold ${MAX_BYTES / 1e6} MB together.`);
  const headers = { Authorization: `Bearer ${location.hash.slice(1)}` };
  const response = await fetch(path, { method: "POST", body, headers, signal }).catch(() => {
    throw new Error("No answer. Is idiovox serve still running?");
  });

  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let piece; !(piece = await reader.read()).done; ) {
    const lines = (unfinished + piece.value).split("\n");
    unfinished = lines.pop();
    for (const event of lines.map((line) => JSON.parse(line))) {
      if (event.error) throw new Error(event.error);
      if (!event.progress) return event;
      onProgress(event);
    }
  }
  throw new Error("The work broke off. The terminal may say why.");
}

export function say(element, text, isError = false) {
  element.textContent = text;
  element.classList.toggle("error", isError);
}
