// Zooming and panning a picture. A point p of the whole picture is drawn at (view.x, view.y) + view.zoom * p.

const MAX_ZOOM = 60, LEAST_DRAG = 3;

function zoomable(picture, redraw) {
  const view = { zoom: 1, x: 0, y: 0, wasDragged: false };
  const pointers = new Map();
  const within = (value, least, most) => Math.max(least, Math.min(value, most));

  // What is at `from` goes to `to`. Returns whether anything has changed.
  function move(factor, from, to = from) {
    const [old, { width, height }] = [{ ...view }, picture.viewBox.baseVal];
    view.zoom = within(old.zoom * factor, 1, MAX_ZOOM);
    view.x = within(to.x + ((old.x - from.x) * view.zoom) / old.zoom, width * (1 - view.zoom), 0);
    view.y = within(to.y + ((old.y - from.y) * view.zoom) / old.zoom, height * (1 - view.zoom), 0);
    if (view.zoom === old.zoom && view.x === old.x && view.y === old.y) return false;
    picture.classList.toggle("zoomed", view.zoom > 1);
    redraw();
    return true;
  }

  const distance = (one, other) => Math.hypot(one.x - other.x, one.y - other.y);
  picture.addEventListener("wheel", (event) => {
    // A tree that is whole already lets the page scroll.
    if (move(Math.exp(-event.deltaY / 300), pointIn(picture, event))) event.preventDefault();
  });
  picture.addEventListener("dblclick", (event) => move(0, pointIn(picture, event)));
  picture.addEventListener("pointerdown", (event) => {
    picture.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, pointIn(picture, event));
    view.wasDragged = false;
  });
  picture.addEventListener("lostpointercapture", (event) => pointers.delete(event.pointerId));
  picture.addEventListener("pointermove", (event) => {
    const [from, to] = [pointers.get(event.pointerId), pointIn(picture, event)];
    if (!from || (!view.wasDragged && distance(from, to) < LEAST_DRAG)) return;
    const other = [...pointers.values()].find((point) => point !== from);
    pointers.set(event.pointerId, to);
    view.wasDragged = true;
    if (other) move(distance(to, other) / (distance(from, other) || 1), other);
    else move(1, from, to);
  });
  return view;
}
