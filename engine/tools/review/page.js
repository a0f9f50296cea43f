// The game and the move that are shown, and the controls that change them.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

let language = data.language ?? (navigator.language.startsWith("ja") ? "ja" : "en");
let [game, ply, flipped] = [data.games[0], 0, false];
// A line on the board in place of the game: it follows `from` moves, and maybe a pass, and `shown` of its own are made.
let branch = null;

const words = () => WORDS[language];
const isFault = ({ marks }) => marks.some((mark) => data.faults.includes(mark));
const badges = ({ marks }) => marks.map((mark) => element("span", data.marks[language][mark], `mark ${mark}`));

function button(children, onclick, className = "") {
  return Object.assign(parent("button", children, className), { onclick });
}

function goTo(target, line = null) {
  [ply, branch] = [Math.max(0, Math.min(target, game.plies.length - 1)), line];
  showMove();
}

function step(plies) {
  if (!branch) return goTo(ply + plies);
  const shown = Math.min(branch.shown + plies, branch.moves.length);
  goTo(ply, shown ? { ...branch, shown } : null);
}

function goToNextFault() {
  const faults = [...game.plies.keys()].filter((index) => isFault(game.plies[index]));
  goTo(faults.find((index) => index > ply) ?? faults[0] ?? ply);
}

function lineOf(label, at, moves, from, pass = false) {
  const buttons = moves.map((move, index) => {
    const isShown = branch?.moves === moves && branch.shown === index + 1;
    const show = () => {
      goTo(at, { moves, from, pass, shown: index + 1 });
      byId("left").scrollIntoView({ block: "nearest" });
    };
    return button([move[language]], show, isShown ? "current" : "");
  });
  return parent("p", [element("span", label, "label"), ...buttons, moves.length ? "" : words().declare], "line");
}

// `played` is how many moves of the scored line are on the board already.
function scoreText({ score, chance, mate }, played) {
  const side = SIDE_MARKS[Number(score < 0)];
  if (mate !== null) return mate > played ? `${side} ${words().mate(mate - played)}` : words().over;
  return `${side} ${percent(Math.max(chance, 1 - chance))} (${score > 0 ? "+" : ""}${score})`;
}

function betterLine(at) {
  const { best } = game.plies[at];
  const label = isFault(game.plies[at]) ? words().better : words().best;
  return lineOf(`${label} [${scoreText(best, 0)}]`, at, best.line, at - 1);
}

function heading(at) {
  const entry = game.plies[at];
  const name = element("b", at ? `${at}. ${entry.move[language]}` : words().start);
  return [name, ...badges(entry), element("span", scoreText(entry, Math.min(at, 1)), "label")];
}

function showBoard() {
  const moves = game.plies.slice(1, (branch?.from ?? ply) + 1).map(({ move }) => move.usi);
  const diagram = diagramAfter(game.start, moves);
  if (branch?.pass) diagram.turn = 1 - diagram.turn;
  for (const move of branch?.moves.slice(0, branch.shown) ?? []) play(diagram, move.usi);
  showDiagram(diagram, data.kanji, { flipped, rankNames: words().ranks });
  byId("table").classList.toggle("flipped", flipped);
  byId("board").classList.toggle("variation", Boolean(branch));
}

function showVerdict() {
  const entry = game.plies[ply];
  const comments = [...entry.comments, ...(entry === game.plies.at(-1) ? game.closingComments : [])];
  const parts = [
    parent("p", heading(ply), "heading"),
    entry.best && betterLine(ply),
    entry.threat && lineOf(words().threat, ply, entry.threat, ply, true),
    entry.next.length && lineOf(words().next, ply, entry.next, ply),
    ...entry.variations.map((moves) => lineOf(words().variation, ply, moves, ply - 1)),
    comments.length && element("p", comments.join("\n"), "comments"),
    branch && parent("p", [button([`← ${words().toGame}`], () => goTo(ply))], "line"),
  ];
  byId("verdict").replaceChildren(...parts.filter(Boolean));
}

function showMove() {
  showBoard();
  showVerdict();
  drawGraph(byId("graph"), game.plies, ply);
  const [list, row] = [byId("moves"), byId("moves").children[ply]];
  list.querySelector(".current")?.classList.remove("current");
  row.classList.add("current");
  // scrollIntoView would move the whole page too.
  list.scrollTop = Math.max(row.offsetTop + row.offsetHeight - list.clientHeight, Math.min(list.scrollTop, row.offsetTop));
}

function showGame() {
  const names = namesOf(game, words());
  document.title = byId("title").textContent = names.map((name, side) => SIDE_MARKS[side] + name).join("  ");
  byId("facts").textContent = [game.file, ...game.headers.map(([, value]) => value), resultOf(game, language)].join(" · ");
  ["black", "white"].forEach((id, side) => (byId(id).querySelector(".name").textContent = names[side]));
  const rows = game.plies.map((entry, at) => {
    const name = at ? entry.move[language] : words().start;
    return button([element("span", at || "", "number"), name, ...badges(entry)], () => goTo(at));
  });
  byId("moves").replaceChildren(...rows);
  const faults = [...game.plies.keys()].filter((at) => isFault(game.plies[at])).map((at) => {
    const show = () => {
      goTo(at);
      byId("left").scrollIntoView({ block: "nearest" });
    };
    return parent("div", [button(heading(at), show, "heading"), betterLine(at)]);
  });
  byId("faults").replaceChildren(...(faults.length ? faults : [element("p", words().noFaults)]));
  fillPlayers(byId("players"), game.players, words(), faultNames());
  [...byId("games").tBodies[0].rows].forEach((row, index) => row.classList.toggle("current", data.games[index] === game));
  goTo(ply);
}

function faultNames() {
  return data.faults.map((mark) => data.marks[language][mark]);
}

function showPage() {
  document.documentElement.lang = language;
  for (const node of document.querySelectorAll("[data-word]")) node.textContent = words()[node.dataset.word];
  for (const node of document.querySelectorAll("[data-label]")) node.ariaLabel = node.title = words()[node.dataset.label];
  byId("language").textContent = words().otherLanguage;
  byId("settings").textContent = data.settings;
  byId("folder").hidden = data.games.length === 1;
  fillPlayers(byId("all-players"), data.players, words(), faultNames());
  fillGames(byId("games"), data.games, language);
  [...byId("games").tBodies[0].rows].forEach((row, index) => {
    row.tabIndex = 0;
    row.onclick = () => {
      [game, ply] = [data.games[index], 0];
      showGame();
    };
    row.onkeydown = (event) => event.key === "Enter" && row.click();
  });
  showGame();
}

const ACTIONS = {
  first: () => goTo(0),
  back: () => step(-1),
  forward: () => step(1),
  last: () => goTo(Infinity),
  "next-fault": goToNextFault,
  flip: () => {
    flipped = !flipped;
    showBoard();
  },
  language: () => {
    language = language === "ja" ? "en" : "ja";
    showPage();
  },
};
const KEYS = {
  ArrowLeft: ACTIONS.back, ArrowRight: ACTIONS.forward, Home: ACTIONS.first, End: ACTIONS.last, Escape: () => goTo(ply),
};

for (const [id, action] of Object.entries(ACTIONS)) byId(id).onclick = action;
addEventListener("keydown", (event) => {
  if (!KEYS[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  KEYS[event.key]();
});
for (const type of ["pointerdown", "pointermove"]) {
  byId("graph").addEventListener(type, (event) => event.buttons && goTo(plyAt(byId("graph"), game.plies, event.clientX)));
}
addEventListener("resize", () => drawGraph(byId("graph"), game.plies, ply));
showPage();
