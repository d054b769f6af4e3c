// What the reader has chosen. It lives in the URL, so a reload or a copied link restores it.

// `picked` is the selection as it was when it was shown, so that a row stays when it is unticked.
const FILTERS = { q: "", picked: "", type: "", direction: "", fdr: "", class: "", flags: "" };
const DEFAULTS = { ...FILTERS, sort: "rank", reverse: "", page: "1", volcano: "", gene: "" };
const state = { ...DEFAULTS, open: new Set(), selected: new Set() };
const selectedNames = () => new Set([...state.selected].map((key) => key.split(":")[0]));
const watchers = [];
const redraw = () => watchers.forEach((watcher) => watcher());

function readState(fragment) {
  const given = new URLSearchParams(fragment);
  for (const [key, usual] of Object.entries(DEFAULTS)) state[key] = given.get(key) ?? usual;
  for (const key of ["open", "selected"]) {
    state[key] = new Set(rowsWithKeys(given.get(key)?.split(" ") ?? []).map((row) => row.key));
  }
}

function stateAsFragment() {
  const changed = Object.keys(DEFAULTS).filter((key) => state[key] !== DEFAULTS[key]).map((key) => [key, state[key]]);
  const lists = ["open", "selected"].filter((key) => state[key].size).map((key) => [key, [...state[key]].join(" ")]);
  return `#${new URLSearchParams([...changed, ...lists])}`;
}

function update(changes = {}, method = "replaceState") {
  Object.assign(state, changes);
  redraw();
  try {
    history[method](null, "", stateAsFragment());
  } catch {
    // A page inside a notebook's frame may have no address to change.
  }
}

// Adds rows to the open or the selected ones, or removes them.
function mark(list, rows, isMember) {
  rows.forEach((row) => state[list][isMember ? "add" : "delete"](row.key));
  update();
}

// Calls `draw` after an update, if what it shows has changed.
function watch(shown, draw) {
  let last;
  watchers.push(() => {
    const now = JSON.stringify(shown());
    if (now !== last) draw();
    last = now;
  });
}

// A new view of the table, which the browser's Back button undoes.
function showInTable(changes) {
  update({ ...FILTERS, sort: "rank", reverse: "", page: "1", gene: "", ...changes }, "pushState");
  byId("search").scrollIntoView();
  byId("status").focus({ preventScroll: true });
}

