// Builds the page from its data, and follows the pointer and the keys.

const data = JSON.parse(document.getElementById("data").textContent);
const trees = data.trees.map(readTree);
const MAX_REPLIES = 6;
let shown, isHeld = false;

function readTree(tree) {
  const latest = [];
  tree.nodes = tree.rows.map(([ply, move, name, visits, value, proven]) => {
    // A value is for the side that played the move, and at the root for the side to play.
    const side = (data.start.turn + Math.max(0, ply - 1)) % 2;
    const node = { tree, ply, move, visits, value, proven, side, parent: latest[ply - 1], children: [] };
    Object.assign(node, { name: SIDE_MARKS[side] + name, blackChance: side ? 1 - value : value });
    node.parent?.children.push(node);
    return (latest[ply] = node);
  });
  tree.root = tree.nodes[0];
  tree.layers = layersOf(tree.root);
  tree.mainLine = [];
  for (let node = tree.root; node; node = node.children[0]) tree.mainLine.push(node);
  return tree;
}

function count(number, one, many = `${one}s`) {
  return `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
}

function valueText({ value, proven }) {
  return proven ? `proven ${["loss", "draw", "win"][Math.round(2 * value)]}` : `${(100 * value).toFixed(1)}%`;
}

function namesOf(nodes) {
  return nodes.map((node) => node.name).join(" ");
}

function withTooltip(made, title) {
  return Object.assign(made, { title });
}

function panelOf(tree, scale) {
  const [panel, best] = [element("section"), tree.root.children[0]];
  const picture = shape("svg", { viewBox: `0 0 ${WIDTH} ${scale.height}`, role: "img", "aria-label": tree.name });
  tree.view = zoomable(picture, () => {
    drawTree(tree, picture, scale);
    show(shown, isHeld);
  });
  drawTree(tree, picture, scale);
  const mainLine = namesOf(tree.mainLine.slice(1));
  panel.append(
    withTooltip(element("h2", tree.name), tree.name),
    withTooltip(element("p", Object.values(tree.parts).join(" · ")), Object.keys(tree.parts).join(" · ")),
    element("p", `${count(tree.simulations, "simulation")}, ${count(tree.depth, "ply", "plies")} deep`, "figures"),
    element("p", `${count(tree.size, "node")}, ${count(tree.nodes.length - 1, "move")} shown`, "figures"),
    element("p", best ? `Plays ${best.name}: ${valueText(best)}, ${count(best.visits, "visit")}` : "No move tried"),
    picture,
    withTooltip(element("p", mainLine), mainLine),
  );
  picture.addEventListener("pointermove", (event) => isHeld || show(nodeNearest(tree, picture, event)));
  picture.addEventListener("click", (event) => {
    const node = nodeNearest(tree, picture, event);
    if (!tree.view.wasDragged) show(node, !(isHeld && node === shown));
  });
  return panel;
}

function show(node, hold = false) {
  [shown, isHeld] = [node, hold];
  const line = [];
  for (let step = node; step.parent; step = step.parent) line.unshift(step);
  const moves = line.map((step) => step.move);
  for (const tree of trees) markLine(tree, moves);
  showDiagram(diagramAfter(data.start, moves), data.kanji);
  const texts = {
    title: `${node.tree.name}: ${node.ply ? `${node.name}, ply ${node.ply}` : "the root"}${hold ? " (held)" : ""}`,
    facts: `${count(node.visits, "visit")}, ${valueText(node)} for ${["Black", "White"][node.side]}`,
  };
  for (const [id, text] of Object.entries(texts)) document.getElementById(id).textContent = text;
  document.getElementById("line").replaceChildren(...line.map((step) => element("span", step.name)));
  showReplies(node.children.slice(0, MAX_REPLIES));
}

function showReplies(replies) {
  const row = (tag, ...cells) => {
    const made = element("tr");
    made.append(...cells.map((cell) => element(tag, cell)));
    return made;
  };
  const rows = replies.map((reply) => row("td", reply.name, reply.visits.toLocaleString("en"), valueText(reply)));
  if (rows.length) rows.unshift(row("th", "Next move", "Visits", "For its player"));
  document.getElementById("replies").replaceChildren(...rows);
}

function walk(event) {
  const layer = shown.tree.layers[shown.ply];
  const steps = {
    ArrowUp: shown.parent,
    ArrowDown: shown.children[0],
    ArrowLeft: layer[layer.indexOf(shown) - 1],
    ArrowRight: layer[layer.indexOf(shown) + 1],
    Escape: shown,
  };
  if (!(event.key in steps) || event.altKey || event.metaKey) return;
  event.preventDefault();
  show(steps[event.key] ?? shown, event.key !== "Escape");
}

const scale = commonScale(trees, trees.length > 4 ? 270 : 520);
document.getElementById("caption").textContent =
  `${data.caption} A tree shows its main line and its most visited moves, up to ${data.branches.toLocaleString("en")}.`;
document.getElementById("panels").append(...trees.map((tree) => panelOf(tree, scale)));
document.addEventListener("keydown", walk);
show(trees[0].root);
