import { request, say } from "./request.js";

const TRANSCRIPT = /\.(ctm|stm|lab|json|vtt|srt|txt|text|textgrid)$/i;
const STEP_SECONDS = 0.02;

const toSeconds = (text) => text.split(":").reduce((sum, part) => 60 * sum + Number(part), 0);

/** One recording: its files, its waveform, and the part of it that is selected. */
export class Side {
  picture = { seconds: 0, channels: [], voices: [] };

  constructor(label, role, onChange) {
    this.label = label;
    this.onChange = onChange;
    this.root = document.querySelector("#side").content.firstElementChild.cloneNode(true);
    this.root.id = this.part(".tag").textContent = label;
    this.part(".role").textContent = role;
    this.part(".file").onchange = ({ target }) => {
      this.take([...target.files]);
      target.value = "";
    };
    this.root.ondragover = () => this.root.classList.add("over");
    this.root.ondragleave = () => this.root.classList.remove("over");
    this.root.ondrop = (event) => {
      this.root.classList.remove("over");
      this.take([...event.dataTransfer.files]);
    };
    this.part(".time").oninput = this.part(".voice").onchange = () => this.changed();
    this.part(".channel").onchange = () => {
      this.inspect();
      this.changed();
    };
    this.part("audio").ontimeupdate = () => this.draw();
    this.part("audio").onplay = () => this.playSelection();
    this.part("audio").onerror = ({ target }) => (target.hidden = true);
    this.part("canvas").onpointerdown = (event) => this.drag(event);
    new ResizeObserver(() => this.draw()).observe(this.part("canvas"));
  }

  part(selector) {
    return this.root.querySelector(selector);
  }

  get ready() {
    return Boolean(this.audio ?? this.transcript);
  }

  get turns() {
    return this.picture.voices[this.part(".voice").value - 1]?.spans ?? [];
  }

  get typed() {
    return this.part(".time").value.replace("time=", "").trim();
  }

  get fields() {
    // A voice is sent as the spans on the screen: recognition could number the voices otherwise.
    const turns = this.turns.map((span) => span.map((time) => time.toFixed(2)).join("-"));
    const select = [["channel", this.part(".channel").value], ["time", turns.join()], ["time", this.typed]]
      .filter(([, value]) => value)
      .map((pair) => pair.join("="));
    return {
      [this.label]: this.audio ?? this.transcript,
      [`${this.label}-transcript`]: this.audio && this.transcript,
      [`${this.label}-select`]: select.join(";"),
    };
  }

  take(files) {
    if (!files.length) return;
    const audio = files.find((file) => !TRANSCRIPT.test(file.name));
    const transcript = files.find((file) => TRANSCRIPT.test(file.name));
    // A transcript belongs to one recording, so it goes when that is replaced.
    this.transcript = transcript ?? (this.audio ? undefined : this.transcript);
    this.audio = audio ?? this.audio;
    this.part(".name").textContent = (this.audio ?? this.transcript).name;
    this.part(".hint").textContent = !this.audio
      ? "A transcript alone: only the words will count"
      : `Transcript: ${this.transcript?.name ?? "none; drop one here if you have it"}`;
    if (audio) {
      const player = this.part("audio");
      URL.revokeObjectURL(player.src);
      Object.assign(player, { src: URL.createObjectURL(audio), hidden: false });
      this.part(".time").value = "";
      this.show({ seconds: 0, channels: [] });
    }
    // Listening again would clear a chosen voice, and might number the voices otherwise.
    if (this.audio && !this.turns.length) this.inspect();
    this.changed();
  }

  async inspect() {
    this.inspection?.abort();
    const { signal } = (this.inspection = new AbortController());
    const message = this.part(".message");
    const onProgress = (event) => {
      say(message, `${event.progress}…`);
      if (event.channels) this.show(event);
    };
    try {
      say(message, "Waiting…");
      this.show({ ...this.picture, voices: [] });
      const channel = this.part(".channel").value;
      const fields = { ...this.fields, [`${this.label}-select`]: channel && `channel=${channel}` };
      const found = await request("inspect", fields, onProgress, signal);
      this.show(found);
      const several = found.voices.length > 1 ? ` and ${found.voices.length} voices: choose one` : "";
      say(message, `${found.seconds.toFixed(1)} s${several}`);
    } catch (error) {
      if (!signal.aborted) say(message, error.message, true);
    }
  }

  show({ seconds, channels, voices = [] }) {
    if (channels.length !== this.picture.channels.length) {
      this.offer(".channel", channels.map((_, index) => `Channel ${index + 1}`));
    }
    const title = (voice) => `${voice.name ?? `Voice ${voice.number}`}, ${Math.round(voice.seconds)} s`;
    this.offer(".voice", voices.map(title));
    this.picture = { seconds, channels, voices };
    this.part(".picker").hidden = !channels.length;
    this.draw();
  }

  offer(selector, names) {
    const list = this.part(selector);
    const options = names.map((name, index) => new Option(name, index + 1));
    list.replaceChildren(new Option("Not chosen", ""), ...options);
    list.parentElement.hidden = names.length < 2;
  }

  changed() {
    this.draw();
    this.onChange();
  }

  /** A drag selects a span, and with Shift adds one. A click moves the player. */
  drag(down) {
    const canvas = down.target;
    const time = this.part(".time");
    const earlier = down.shiftKey && time.value ? `${time.value},` : "";
    const at = ({ clientX }) => {
      const { left, width } = canvas.getBoundingClientRect();
      return Math.min(Math.max((clientX - left) / width, 0), 1) * this.picture.seconds;
    };
    canvas.setPointerCapture(down.pointerId);
    this.part("audio").currentTime = at(down);
    canvas.onlostpointercapture = () => (canvas.onpointermove = null);
    canvas.onpointermove = (move) => {
      if (Math.abs(move.clientX - down.clientX) < 4) return;
      const ends = [at(down), at(move)].sort((a, b) => a - b);
      time.value = earlier + ends.map((end) => end.toFixed(1)).join("-");
      this.changed();
    };
  }

  /** Whether a moment lies in the chosen voice and in the typed spans. */
  selector() {
    const typed = this.typed.split(",").filter((span) => span.trim());
    const spans = typed.map((span) => span.split(/[-–]/).map(toSeconds));
    const voice = this.turns;
    const holds = (list, moment) =>
      !list.length || list.some(([start, end]) => start <= moment && moment < (end || Infinity));
    return (moment) => holds(spans, moment) && holds(voice, moment);
  }

  /** Skip whatever is not selected, so that the listener hears the speech that is compared. */
  playSelection() {
    const player = this.part("audio");
    if (player.paused) return;
    const isSelected = this.selector();
    let moment = player.currentTime;
    while (moment < this.picture.seconds && !isSelected(moment)) moment += STEP_SECONDS;
    if (moment > player.currentTime) player.currentTime = moment;
    setTimeout(() => this.playSelection(), 1000 * STEP_SECONDS);
  }

  draw() {
    const { seconds, channels } = this.picture;
    const canvas = this.part("canvas");
    const width = (canvas.width = canvas.clientWidth * devicePixelRatio);
    const height = (canvas.height = canvas.clientHeight * devicePixelRatio);
    const pen = canvas.getContext("2d");
    const colour = getComputedStyle(canvas).color;
    const chosen = Number(this.part(".channel").value);
    const isSelected = this.selector();
    const lane = height / channels.length;
    channels.forEach((peaks, index) => {
      const step = width / peaks.length;
      peaks.forEach((peak, column) => {
        const used = (!chosen || chosen === index + 1) && isSelected((seconds * column) / peaks.length);
        const size = Math.max((0.94 * lane * peak) / 100, 1);
        pen.fillStyle = used ? colour : "#ccd3da";
        pen.fillRect(Math.floor(column * step), (index + 0.5) * lane - size / 2, Math.ceil(step), size);
      });
    });
    const played = this.part("audio").currentTime;
    pen.fillStyle = "#1d2733";
    if (played) pen.fillRect((width * played) / seconds, 0, devicePixelRatio, height);
  }
}
