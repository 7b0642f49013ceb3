// Joins the page's controls to a session.

import { load } from "matdag/full";
import { element, messageOf, offer } from "./dom.js";
import { onEdit } from "./editor.js";
import {
  type FileMap,
  isExample,
  listExamples,
  materialsAmong,
  readChosen,
  readDropped,
  readExample,
} from "./files.js";
import { startPreview } from "./preview/index.js";
import { Session } from "./session.js";
import { onTabChange } from "./tabs.js";

const FIRST_EXAMPLE = "gallery/triplanar.json";
/** Typing has paused for this many milliseconds when the text is compiled. */
const PAUSE = 150;

const status = element("status", HTMLSpanElement);
const examples = element("examples", HTMLSelectElement);
const chooser = element("chooser", HTMLInputElement);

addEventListener("error", ({ message }) => (status.textContent = message));
addEventListener("unhandledrejection", ({ reason }) => (status.textContent = messageOf(reason)));

const [matdag, paths] = await Promise.all([load(), listExamples(), startPreview()]);
const session = new Session(matdag);
onTabChange(() => session.showTab());

let pause: number | undefined;
onEdit((bytes) => {
  session.edit(bytes);
  clearTimeout(pause);
  pause = setTimeout(() => session.compile(), PAUSE);
});

function openOwn(files: FileMap): void {
  if (materialsAmong(files).length > 0) examples.selectedIndex = -1;
  session.open(files);
}

async function openExample(): Promise<void> {
  const wanted = examples.value;
  const files = await readExample(wanted, paths);
  if (examples.value === wanted) session.open(files);
}

element("open", HTMLButtonElement).onclick = () => chooser.click();
chooser.onchange = async () => {
  openOwn(await readChosen(chooser.files ?? []));
  chooser.value = "";
};

const hasFiles = (event: DragEvent) => event.dataTransfer?.types.includes("Files");
addEventListener("dragover", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  document.body.classList.add("dropping");
});
addEventListener("dragleave", () => document.body.classList.remove("dropping"));
addEventListener("drop", async (event) => {
  if (!event.dataTransfer || !hasFiles(event)) return;
  event.preventDefault();
  document.body.classList.remove("dropping");
  openOwn(await readDropped(event.dataTransfer));
});

offer(examples, paths.filter(isExample), FIRST_EXAMPLE);
examples.oninput = openExample;
await openExample();
