// A board: a start with moves played on it. Pieces and moves are USI's text.

const SIDE_MARKS = ["▲", "△"];

function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function shape(tag, attributes, text = "") {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.textContent = text;
  return made;
}

function diagramAfter(start, moves) {
  const diagram = structuredClone(start);
  for (const move of moves) play(diagram, move);
  return diagram;
}

function play(diagram, move) {
  const { pieces, turn } = diagram;
  const [from, to, hand] = [move.slice(0, 2), move.slice(2, 4), diagram.hands[turn]];
  if (from[1] === "*") {
    hand[from[0]] -= 1;
    pieces[to] = turn ? from[0].toLowerCase() : from[0];
  } else {
    const taken = pieces[to]?.at(-1).toUpperCase();
    if (taken) hand[taken] = (hand[taken] ?? 0) + 1;
    pieces[to] = move.slice(4) + pieces[from];
    delete pieces[from];
  }
  diagram.turn = 1 - turn;
  diagram.lastMove = move;
}

function showDiagram(diagram, kanji, { flipped = false, rankNames = "一二三四五六七八九" } = {}) {
  const inOrder = (items) => (flipped ? [...items].reverse() : [...items]);
  const files = inOrder("987654321");
  const cells = [...files, ""].map((file) => element("div", file, "edge"));
  inOrder("abcdefghi").forEach((rank, row) => {
    cells.push(...files.map((file) => squareCell(diagram, file + rank, kanji)));
    cells.push(element("div", inOrder(rankNames)[row], "edge"));
  });
  document.getElementById("board").replaceChildren(...cells);
  document.getElementById("board").classList.toggle("flipped", flipped);
  ["black-hand", "white-hand"].forEach((id, side) => {
    document.getElementById(id).textContent = `${SIDE_MARKS[side]} ${handText(diagram.hands[side], kanji)}`;
  });
}

function squareCell({ pieces, lastMove }, square, kanji) {
  const piece = pieces[square] ?? "";
  const cell = element("div", kanji[piece.toUpperCase()] ?? "", "square");
  cell.classList.toggle("white", piece !== piece.toUpperCase());
  cell.classList.toggle("promoted", piece.startsWith("+"));
  cell.classList.toggle("from", square === lastMove.slice(0, 2));
  cell.classList.toggle("to", square === lastMove.slice(2, 4));
  return cell;
}

function handText(hand, kanji) {
  const held = [..."RBGSNLP"].filter((kind) => hand[kind]);
  return held.map((kind) => kanji[kind] + (hand[kind] > 1 ? hand[kind] : "")).join(" ") || "なし";
}
