// Asks for the changing part of the page each second while it is in view. A complete review gives way to its report.

const [panel, lost] = ["#panel", "#lost"].map((id) => /** @type {HTMLElement} */ (document.querySelector(id)));
let shown = "";

async function refresh() {
  const answer = await fetch("live");
  if (!answer.ok) throw new Error(await answer.text());
  const markup = await answer.text();
  if (markup !== shown) panel.innerHTML = shown = markup;
  if (panel.querySelector('[data-state="complete"]')) location.reload();
}

async function follow() {
  if (!document.hidden) lost.hidden = await refresh().then(() => true, () => false);
  setTimeout(follow, 1000);
}

follow();
