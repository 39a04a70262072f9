// Every page works without this. It adds live progress, drag and drop, drawn figures and keys.

async function followProgress() {
  const live = document.querySelector("[data-live]");
  if (!live) return;
  await new Promise((wake) => setTimeout(wake, 1000));
  const text = await fetch(location.href).then((reply) => reply.text(), () => "");
  const fresh = new DOMParser().parseFromString(text, "text/html").getElementById(live.id);
  if (fresh) replaceKeepingFocus(live, fresh);
  followProgress();
}

// The form that is being typed in stays, and all around it is new.
function replaceKeepingFocus(old, fresh) {
  const field = document.activeElement;
  const form = old.contains(field) && field.form;
  if (form && !form.id) return;
  if (form) fresh.querySelector(`#${form.id}`)?.replaceWith(form);
  old.replaceWith(fresh);
  if (form) field.focus({ preventScroll: true });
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

// As gradebook/rubrics.py adds it up.
function showTotal(form) {
  const items = [...form.querySelectorAll("[name=item]:checked")].map((box) => +box.dataset.points);
  const output = form.querySelector("output");
  const maximum = +output.dataset.maximum;
  const typed = form.elements.points.value.replace(",", ".");
  const deducts = Math.max(...items) <= 0 && Math.min(...items) < 0;
  const start = typed ? +typed : deducts ? maximum : 0;
  const total = Math.min(Math.max(items.reduce((a, b) => a + b, start), 0), maximum);
  output.value = items.length && !Number.isNaN(total) ? `That makes ${+total.toFixed(4)}.` : "";
}

function markByKeys(form) {
  form.oninput = () => showTotal(form);
  showTotal(form);
  document.onkeydown = (event) => {
    const isCommand = event.ctrlKey || event.metaKey;
    if (event.key === "Enter" && isCommand) return form.requestSubmit();
    if (isCommand || event.altKey || event.target.matches("textarea, [name=reason], [name^=item_]")) return;
    const target = document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
    if (target) {
      event.preventDefault();
      target.click();
    }
  };
  form.elements.points.select();
}

// The LMS that framed or opened a registration waits for this, and then shows its own next step.
if (document.querySelector("[data-registered]")) {
  (window.opener ?? window.parent).postMessage({ subject: "org.imsglobal.lti.close" }, "*");
}
document.querySelector("form[data-submit]")?.submit();
followProgress();
document.querySelectorAll("form.drop").forEach(acceptDrops);
document.querySelectorAll("[data-figures]").forEach(drawFigures);
document.querySelectorAll("form.marks").forEach(markByKeys);
for (const form of document.querySelectorAll("form[data-confirm]")) {
  form.onsubmit = () => confirm(form.dataset.confirm);
}
