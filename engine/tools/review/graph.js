// Black's winning chance after each move, with a dot for each mark.

const MARGIN = { left: 32, right: 10, top: 7, bottom: 18 };

function plyWidth(svg, plies) {
  return (svg.clientWidth - MARGIN.left - MARGIN.right) / (plies.length - 1);
}

function plyAt(svg, plies, clientX) {
  return Math.round((clientX - svg.getBoundingClientRect().left - MARGIN.left) / plyWidth(svg, plies));
}

function drawGraph(svg, plies, current) {
  const [width, height] = [plyWidth(svg, plies), svg.clientHeight - MARGIN.top - MARGIN.bottom];
  const x = (ply) => MARGIN.left + ply * width;
  const y = (chance) => MARGIN.top + (1 - chance) * height;
  const end = x(plies.length - 1);
  const shapes = [0, 0.5, 1].flatMap((chance) => [
    shape("line", { class: "rule", x1: x(0), x2: end, y1: y(chance), y2: y(chance) }),
    shape("text", { x: 0, y: y(chance) }, percent(chance)),
  ]);
  const gap = [1, 5, 10, 20, 50, 100, 500].find((plies) => plies * width > 36) ?? 2000;
  for (let ply = 0; ply < plies.length; ply += gap) {
    shapes.push(shape("text", { x: x(ply), y: y(0) + 12, "text-anchor": "middle" }, ply));
  }
  const points = plies.map(({ chance }, ply) => `${x(ply)},${y(chance)}`).join(" ");
  shapes.push(
    shape("polygon", { class: "area", points: `${x(0)},${y(0.5)} ${points} ${end},${y(0.5)}` }),
    shape("polyline", { class: "curve", points }),
    shape("line", { class: "cursor", x1: x(current), x2: x(current), y1: y(0), y2: y(1) }),
  );
  plies.forEach(({ marks: [mark], chance }, ply) => {
    if (mark) shapes.push(shape("circle", { class: mark, cx: x(ply), cy: y(chance), r: mark === "threat" ? 3 : 4.5 }));
  });
  svg.replaceChildren(...shapes);
}

function percent(chance) {
  return `${Math.round(100 * chance)}%`;
}
