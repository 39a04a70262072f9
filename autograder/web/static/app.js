// Every page works without this. It adds live progress, drag and drop, drawn figures and keys.

async function followProgress() {
  const live = document.querySelector("[data-live]");
  if (!live) return;
  await new Promise((wake) => setTimeout(wake, 1000));
  const text = await fetch(location.href).then((reply) => reply.text(), () => "");
  const fresh = new DOMParser().parseFromString(text, "text/html").getElementById(live.id);
  const isTyping = live.contains(document.activeElement) && document.activeElement.form;
  if (fresh && !isTyping) live.replaceWith(fresh);
  followProgress();
}

function acceptDrops(form) {
  form.ondragover = (event) => {
    event.preventDefault();
    form.classList.add("over");
  };
  form.ondragleave = () => form.classList.remove("over");
  form.ondrop = (event) => {
    event.preventDefault();
    form.classList.remove("over");
    form.querySelector("[type=file]").files = event.dataTransfer.files;
    form.requestSubmit();
  };
}

async function drawFigures(region) {
  const status = region.querySelector("[role=status]");
  const reply = await fetch(region.dataset.figures).catch(() => null);
  if (!reply?.ok) {
    status.textContent = "The notebook could not be run to draw its figures.";
    return;
  }
  for (const { cell, png } of await reply.json()) {
    const figure = document.querySelector("#figure").content.cloneNode(true);
    figure.querySelector("img").src = `data:image/png;base64,${png}`;
    region.querySelector(`[data-cell="${cell}"]`)?.append(figure);
  }
  status.remove();
}

function markByKeys(form) {
  for (const button of form.querySelectorAll(".bank")) {
    button.onclick = () => {
      form.elements.points.value = button.dataset.points;
      form.elements.comment.value = button.dataset.comment;
      form.elements.points.focus();
    };
  }
  document.onkeydown = (event) => {
    const isCommand = event.ctrlKey || event.metaKey;
    if (event.key === "Enter" && isCommand) return form.requestSubmit();
    if (isCommand || event.altKey || event.target.matches("textarea, [name=reason]")) return;
    const target = document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
    if (target) {
      event.preventDefault();
      target.click();
    }
  };
  form.elements.points.select();
}

followProgress();
document.querySelectorAll("form.drop").forEach(acceptDrops);
document.querySelectorAll("[data-figures]").forEach(drawFigures);
document.querySelectorAll(".marking form").forEach(markByKeys);
for (const form of document.querySelectorAll("form[data-confirm]")) {
  form.onsubmit = () => confirm(form.dataset.confirm);
}
