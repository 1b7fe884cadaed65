// Puts the engine's report on the page. It arrives again after each step that adds to it.
const report = document.getElementById("report");
let shown = []; // the markup of each part, as it arrived

export function clearReport() {
  shown = [];
  report.replaceChildren();
}

/** Replaces the parts that changed. What the visitor has opened, chosen or scrolled to stays. */
export function updateReport(content) {
  const template = document.createElement("template");
  // The engine escapes all text from the repository, and the policy allows no inline script.
  template.innerHTML = content;
  const parts = [...template.content.children];
  const markup = parts.map((part) => part.outerHTML);
  const inView = [...report.querySelectorAll("[id]")].find((each) => topOf(each) > 0);
  const top = inView && scrollY > 0 ? topOf(inView) : 0;
  if (parts.length !== shown.length) report.replaceChildren(...parts);
  else {
    parts.forEach((part, index) => {
      if (markup[index] !== shown[index]) replace(report.children[index], part);
    });
  }
  shown = markup;
  if (top) scrollBy(0, (topOf(document.getElementById(inView.id)) ?? top) - top);
}

const topOf = (element) => element?.getBoundingClientRect().top;

function replace(old, part) {
  const states = new Map(controls(old));
  old.replaceWith(part);
  for (const [key, control] of controls(part)) {
    const was = states.get(key);
    if (was?.checked) control.checked = true;
    if (was?.matches("details")) control.open = was.open;
  }
}

const controls = (part) =>
  [...part.querySelectorAll("details, input")].map((control) => [
    `${control.closest("[id]")?.id} ${control.value ?? control.firstChild.textContent}`,
    control,
  ]);
