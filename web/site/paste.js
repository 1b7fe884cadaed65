// The form for one file. It also asks what a dropped file is, where its name does not say.
const $ = (id) => document.getElementById(id);
let dropped; // its bytes, until the text is edited
let hasCrlf = false; // a text area turns every line end into LF

export function openPaste(isOpen) {
  $("paste").hidden = !isOpen;
  $("open-paste").ariaExpanded = String(isOpen);
}

export async function askKind(name, blob) {
  const text = await blob.text();
  dropped = blob;
  hasCrlf = text.includes("\r\n");
  $("text").value = text;
  $("name").value = "";
  $("kind-question").textContent =
    `No agent reads a file named ${name} by itself. Choose below what it is saved as.`;
  openPaste(true);
}

/** The name and the content that the form holds. */
export function pasted() {
  const text = $("text").value;
  return [$("name").value, dropped ?? new Blob([hasCrlf ? text.replaceAll("\n", "\r\n") : text])];
}

$("text").onpaste = ({ clipboardData }) => {
  const text = clipboardData.getData("text");
  if (text.includes("\n")) hasCrlf = text.includes("\r\n");
};
$("text").oninput = () => {
  dropped = undefined;
  $("kind-question").textContent = "";
};
$("open-paste").onclick = () => {
  openPaste($("paste").hidden);
  $("text").focus();
};
