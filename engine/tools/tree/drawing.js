// A tree as a picture. All trees share one scale of depth and one of breadth, so their outlines can be compared.

const WIDTH = 260, LEFT = 24, MARGIN = 9;
const TICKS = [0, 1, 2, 3, 5, 10, 20, 30, 50, 100, 200, 500, 1000];
const [WHITE_LEADS, EVEN, BLACK_LEADS] = [[217, 84, 30], [168, 168, 160], [31, 98, 196]];

// The nodes of each ply, left to right. Children stay under their parent, so that no branches cross.
function layersOf(root) {
  const layers = [];
  for (let layer = [root]; layer.length; layer = layer.flatMap((node) => bestInTheMiddle(node.children))) {
    layers.push(layer);
  }
  return layers;
}

function bestInTheMiddle(children) {
  return [...children.filter((_, rank) => rank % 2).reverse(), ...children.filter((_, rank) => rank % 2 === 0)];
}

// Depth is logarithmic and breadth a square root, or else one tree would squash the others into lines.
function commonScale(trees, height) {
  const layers = trees.map((tree) => tree.layers);
  const deepest = Math.max(3, ...layers.map((all) => all.length - 1));
  const broadest = Math.max(2, ...layers.flat().map((layer) => layer.length));
  const stretch = (ply) => Math.log1p(ply / 5);
  return {
    height,
    deepest,
    y: (ply) => MARGIN + ((height - 2 * MARGIN) * stretch(ply)) / stretch(deepest),
    span: (nodes) => (WIDTH - LEFT - MARGIN) * Math.sqrt((nodes - 1) / (broadest - 1)),
  };
}

function place({ layers, view }, scale) {
  layers.forEach((layer, ply) => {
    layer.forEach((node, index) => {
      const across = index / Math.max(1, layer.length - 1) - 0.5;
      node.x = view.x + view.zoom * ((LEFT + WIDTH - MARGIN) / 2 + across * scale.span(layer.length));
      node.y = view.y + view.zoom * scale.y(ply);
    });
  });
}

// Most values lie near a half, so the colours change fastest there.
function colourOf(node) {
  const lead = 2 * node.blackChance - 1;
  const [end, share] = [lead > 0 ? BLACK_LEADS : WHITE_LEADS, Math.sqrt(Math.abs(lead))];
  return `rgb(${EVEN.map((even, channel) => Math.round(even + (end[channel] - even) * share))})`;
}

function pathThrough(nodes) {
  return `M${nodes.map(({ x, y }) => `${x.toFixed(1)} ${y.toFixed(1)}`).join("L")}`;
}

// A zoom moves the nodes apart, and leaves their size.
function drawTree(tree, picture, scale) {
  place(tree, scale);
  const ticks = TICKS.filter((ply) => ply <= scale.deepest);
  const weight = (node) => Math.sqrt(node.visits / Math.max(1, tree.root.visits));
  const thinFirst = [...tree.nodes].sort((one, other) => one.visits - other.visits);
  picture.replaceChildren(...ticks.flatMap((ply) => drawTick(ply, tree.view.y + tree.view.zoom * scale.y(ply))));
  picture.append(...thinFirst.filter((node) => node.parent).map((node) => drawBranch(node, weight(node))));
  tree.trail = picture.appendChild(shape("path", { class: "trail" }));
  picture.append(shape("path", { class: "best", d: pathThrough(tree.mainLine) }));
  picture.append(...thinFirst.map((node) => drawNode(node, weight(node))));
  tree.ring = picture.appendChild(shape("circle", { class: "ring" }));
}

function drawTick(ply, y) {
  const label = shape("text", { x: LEFT - 7, y }, ply || "ply");
  return [shape("path", { class: "rule", d: `M${LEFT - 4} ${y}H${WIDTH}` }), label];
}

function drawBranch(node, weight) {
  const look = { stroke: colourOf(node), "stroke-width": 0.25 + 6 * weight, opacity: 0.5 };
  return shape("path", { d: pathThrough([node.parent, node]), ...look });
}

function drawNode(node, weight) {
  const [radius, fill] = [0.8 + 2.2 * weight, colourOf(node)];
  if (!node.proven) return shape("circle", { cx: node.x, cy: node.y, r: radius, fill });
  const [{ x, y }, reach] = [node, radius + 2];
  return shape("polygon", { points: [x - reach, y, x, y - reach, x + reach, y, x, y + reach].join(" "), fill });
}

// Marks as much of a line of moves as this tree holds, with a ring if it holds all of it.
function markLine(tree, moves) {
  const trail = [tree.root];
  for (const move of moves) {
    const next = trail.at(-1).children.find((child) => child.move === move);
    if (!next) break;
    trail.push(next);
  }
  tree.trail.setAttribute("d", pathThrough(trail));
  const ring = { cx: trail.at(-1).x, cy: trail.at(-1).y, r: trail.length > moves.length ? 5.5 : 0 };
  for (const [name, value] of Object.entries(ring)) tree.ring.setAttribute(name, value);
}

function pointIn(picture, event) {
  return new DOMPoint(event.clientX, event.clientY).matrixTransform(picture.getScreenCTM().inverse());
}

function nodeNearest(tree, picture, event) {
  const { x, y } = pointIn(picture, event);
  const distance = (node) => Math.hypot(node.x - x, node.y - y);
  return tree.nodes.reduce((nearest, node) => (distance(node) < distance(nearest) ? node : nearest));
}
