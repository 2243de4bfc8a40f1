// The queue by keyboard. A key only presses the control that carries it in `data-key`, so the page decides what is possible.
{
  const all = (selector) => [...document.querySelectorAll(selector)];
  const rows = () => all(".groups tbody tr");
  const ticked = () => all(".groups tbody input:checked");
  const current = () => document.querySelector(".groups [aria-current]");
  const isHandled = (row) => row.querySelector(".handled");

  function point(row) {
    current()?.removeAttribute("aria-current");
    row.setAttribute("aria-current", "true");
    row.querySelector(".title").focus({ preventScroll: true });
    row.scrollIntoView({ block: "nearest" });
  }

  const show = (row) => row?.querySelector(".title").click();

  // While groups are ticked the pane keeps showing them, since they are what a verdict would cover.
  function move(step) {
    const row = rows()[rows().indexOf(current()) + step];
    if (row) (ticked().length ? point : show)(row);
  }

  const MOVES = {
    j: () => move(1),
    k: () => move(-1),
    x: () => current()?.querySelector("input").click(),
    p: () => document.getElementById("pane").focus(),
    Escape: () => ticked().length && show(current()),
  };

  function press(control) {
    // Nobody has read a pane that is still loading.
    if (control.closest("#pane, #notices") && document.querySelector("#pane.htmx-request")) return;
    if (control.matches("select, input:not([type=checkbox])")) control.focus();
    else control.click();
  }

  function leave(field, key) {
    if (key === "Enter" && field.matches("select")) field.form.requestSubmit();
    else if (key === "Escape" || (key === "Enter" && field.name === "reason")) current() ? point(current()) : field.blur();
    else return false;
    return true;
  }

  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (!document.querySelector(".workbench") || localStorage.keys === "off") return;
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (document.querySelector(":popover-open") && (key !== "?" || target.matches("input"))) return;
    if (target.matches("select, textarea, input:not([type=checkbox])")) {
      if (leave(target, key)) event.preventDefault();
      return;
    }
    const control = all("[data-key]").find((control) => control.dataset.key === key);
    if (!MOVES[key] && !control) return;
    event.preventDefault();
    // A key that is held down may move, but never decides one group after another.
    if (MOVES[key]) MOVES[key]();
    else if (!event.repeat) press(control);
  });

  // In the capturing phase, so that htmx reads the boxes after they have changed.
  document.addEventListener("click", ({ target }) => {
    if (target.matches("#tick-all")) for (const box of all(".groups tbody tr:not(:has(.handled)) input")) box.checked = target.checked;
    if (target.matches("#use-keys")) localStorage.keys = target.checked ? "on" : "off";
    if (!target.matches(".groups .title")) return;
    for (const box of all(".groups input")) box.checked = false;
    point(target.closest("tr"));
    target.closest(".workbench").classList.add("chosen");
  }, true);

  document.addEventListener("handled", ({ detail: { groups, finished } }) => {
    const last = rows().findLast((row) => groups.includes(Number(row.cells[0].dataset.row)));
    if (!last) return htmx.ajax("GET", `/queue?group=${groups[0]}`, "#pane");
    const at = rows().indexOf(last);
    const next = [...rows().slice(at), ...rows().slice(0, at)].find((row) => !isHandled(row));
    show((finished && next) || last);
  });

  // The poll tells the server what is on screen, and gets only what differs.
  document.addEventListener("htmx:configRequest", ({ target, detail: { formData } }) => {
    if (target.id !== "live") return;
    for (const { dataset } of all("[data-row]")) {
      formData.append("row", dataset.row);
      formData.append("stamp", dataset.stamp);
    }
    for (const { dataset } of all("[data-seen]")) formData.append("review", dataset.seen);
  });

  document.addEventListener("htmx:load", () => {
    for (const box of all("#tick-all")) box.hidden = false;
    for (const box of all("#use-keys")) box.checked = localStorage.keys !== "off";
  });
}
