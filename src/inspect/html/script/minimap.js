// The whole drawing in small, while only a part of it is in view.

/** @import { Camera } from "page/camera.js" */
/** @import { Drawing } from "page/draw.js" */

const [WIDTH, HEIGHT] = [140, 90];

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Drawing} drawing
 * @param {Camera} camera
 */
export function drawMinimap(canvas, drawing, camera) {
  canvas.hidden = camera.zoom < camera.fittingZoom(drawing) * 1.3;
  const pen = canvas.getContext("2d");
  if (canvas.hidden || !pen) return;
  const scale = Math.min(WIDTH / drawing.width, HEIGHT / drawing.height);
  [canvas.width, canvas.height] = [drawing.width, drawing.height].map((size) => Math.ceil(size * scale));
  pen.scale(scale, scale);
  for (const { spot, element } of drawing.cards.values()) {
    pen.fillStyle = element.classList.contains("lit") ? "#5fe3b0" : "#6b768a";
    pen.fillRect(spot.x, spot.y, spot.width, spot.height);
  }
  const { seen } = camera;
  pen.fillStyle = "#fff3";
  pen.fillRect(seen.x, seen.y, seen.width, seen.height);
  canvas.onpointerdown = canvas.onpointermove = ({ buttons, offsetX, offsetY }) => {
    if (buttons) camera.frame({ x: offsetX / scale, y: offsetY / scale, width: 0, height: 0 }, drawing, camera.zoom);
  };
}
