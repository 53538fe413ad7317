import { request, say } from "./request.js";
import { Side } from "./side.js";

const [button, save, progress, status, frame] = ["compare", "save", "progress", "status", "report"].map(
  (id) => document.getElementById(id),
);
const options = [...document.querySelectorAll("fieldset input")];
const sides = [new Side("A", "Known speaker", reset), new Side("B", "Questioned speaker", reset)];
let comparison;

/** A report on other files or choices than those on the screen would mislead. */
function reset() {
  comparison?.abort();
  frame.hidden = save.hidden = progress.hidden = true;
  frame.srcdoc = "";
  URL.revokeObjectURL(save.href);
  say(status, "");
  button.disabled = !sides.every((side) => side.ready);
  document.getElementById("audio").disabled = !document.getElementById("quotes").checked;
}

function onProgress(event) {
  progress.value = event.share;
  say(status, `${event.progress}…`);
}

async function compare() {
  reset();
  const { signal } = (comparison = new AbortController());
  const chosen = Object.fromEntries(options.map((option) => [option.id, option.checked]));
  button.disabled = true;
  progress.hidden = false;
  onProgress({ progress: "Waiting", share: 0 });
  try {
    const fields = Object.assign(chosen, ...sides.map((side) => side.fields));
    const { report } = await request("compare", fields, onProgress, signal);
    save.href = URL.createObjectURL(new Blob([report], { type: "text/html" }));
    frame.srcdoc = report;
    frame.hidden = save.hidden = false;
    say(status, "");
  } catch (error) {
    if (signal.aborted) return;
    say(status, error.message, true);
  }
  button.disabled = false;
  progress.hidden = true;
}

function fitFrame() {
  frame.style.height = `${frame.contentDocument.documentElement.offsetHeight + 2}px`;
}

document.getElementById("sides").append(...sides.map((side) => side.root));
document.querySelector("fieldset").onchange = reset;
button.onclick = compare;
frame.onload = () => {
  fitFrame();
  if (!frame.hidden) button.scrollIntoView({ behavior: "smooth" });
};
addEventListener("resize", fitFrame);
// Otherwise the browser would leave the page to open a dropped file.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
