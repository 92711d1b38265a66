// Sends the forms whose answers hold raters' links. The server cannot show a link again, so this tab keeps it.
import { call } from "./api.js";
import { element } from "./elements.js";

const keyOf = (identity) => `toship-link ${identity}`;

function bodyOf(form) {
  const fields = new FormData(form);
  if (form.id === "start") {
    // From the controls as they are now. What was typed last may not have reloaded the page yet.
    const design = Object.fromEntries(new FormData(document.querySelector("#design")));
    const names = fields.getAll("raters").map((name) => name.trim());
    return {
      baseline: design.baseline,
      candidate: design.candidate,
      protocol: design.protocol,
      segments: design.segments ? Number(design.segments) : null,
      attention_checks: design.attention_checks === "true",
      raters: Array.from({ length: Number(design.raters) }, (_, index) => names[index] ?? `Rater ${index + 1}`),
    };
  }
  return fields.has("name") ? { name: fields.get("name").trim() } : undefined;
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  const { links: url, then, confirm: question } = form.dataset;
  if (!url) return;
  event.preventDefault();
  if (question && !confirm(question)) return;
  form.querySelector("[role=alert]")?.remove();
  form.inert = true;
  try {
    const answer = await call("POST", url, JSON.stringify(bodyOf(form)));
    for (const { id, links, name, token } of answer.raters ?? [answer]) {
      // From this page's own address, since behind a proxy the server may not know it.
      sessionStorage.setItem(keyOf(`${id} ${links} ${name}`), `${location.origin}/rate#${token}`);
    }
    if (then) location.assign(`${then}/${answer.id}`);
    else {
      scrollTo(0, 0);
      location.reload();
    }
  } catch (error) {
    form.append(element("p", { className: "refusal", role: "alert" }, error.message));
  }
  form.inert = false;
});

function linkRow(name, link) {
  const field = element("input", { value: link, readOnly: true, onfocus: () => field.select() });
  const copy = element("button", { type: "button", className: "button quiet" }, "Copy");
  copy.addEventListener("click", async () => {
    field.select();
    // The clipboard is closed to pages without TLS, where the selected link is left to the keyboard.
    const isCopied = await navigator.clipboard?.writeText(link).then(() => true, () => false);
    copy.textContent = isCopied ? "Copied" : "Now press Ctrl+C";
  });
  const open = element("a", { className: "aside", href: link, target: "_blank", rel: "noreferrer" }, "Open");
  const label = element("label", { className: "field" }, element("span", { dir: "auto" }, name), field);
  return element("div", { className: "controls rater-link" }, label, copy, open);
}

function showLinks() {
  const card = document.querySelector("#links");
  if (!card) return;
  const rows = [...document.querySelectorAll("[data-link]")].flatMap((row) => {
    const link = sessionStorage.getItem(keyOf(row.dataset.link));
    return link ? [linkRow(row.querySelector("bdi").textContent, link)] : [];
  });
  card.lastElementChild.replaceChildren(...rows);
  card.hidden = !rows.length;
}

// Each change of the design reloads the page, which must not lose the names typed so far.
function keepNames() {
  for (const [index, field] of document.querySelectorAll("#start [name=raters]").entries()) {
    const key = `toship-rater ${location.pathname} ${index}`;
    if (field.value === field.defaultValue) field.value = sessionStorage.getItem(key) ?? field.value;
    else sessionStorage.setItem(key, field.value); // typed before this script had loaded
    field.addEventListener("input", () => sessionStorage.setItem(key, field.value));
  }
}

for (const prepare of [showLinks, keepNames]) {
  document.addEventListener("main-replaced", prepare);
  prepare();
}
