// Saves a plot as a PNG file, as it is on the screen.

const SCALE = 2;
const MARGIN = 10;
const LINE = 18;
const STYLES = [
  "fill",
  "opacity",
  "stroke",
  "stroke-width",
  "stroke-dasharray",
  "stroke-linecap",
  "stroke-linejoin",
  "text-anchor",
  "font-family",
  "font-size",
];

/** An image knows nothing of the style sheet, so each shape gets its styles as attributes. */
async function imageOf(svg: SVGSVGElement): Promise<HTMLImageElement> {
  const copy = svg.cloneNode(true) as SVGSVGElement;
  const shapes = copy.querySelectorAll("*");
  svg.querySelectorAll("*").forEach((shape, place) => {
    const style = getComputedStyle(shape);
    for (const name of STYLES) shapes[place].setAttribute(name, style.getPropertyValue(name));
  });
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(copy))}`;
  await image.decode();
  return image;
}

/** Writes the parts of a caption or a legend in a row, each after its key if it has one. */
function paintHeading(context: CanvasRenderingContext2D, heading: Element) {
  let left = 0;
  for (const part of heading.childNodes) {
    const element = part instanceof Element ? part : heading;
    const style = getComputedStyle(element);
    if (element.matches(".key")) {
      const key = getComputedStyle(element, "::before");
      context.fillStyle = style.getPropertyValue("--line") || key.backgroundColor;
      context.globalAlpha = Number(key.opacity);
      const height = Number.parseFloat(key.height);
      context.fillRect(left, -LINE / 2 - height / 2, 16, height);
      context.globalAlpha = 1;
      left += 22;
    }
    const text = part.textContent?.trim();
    if (!text) continue;
    context.font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
    context.fillStyle = style.color;
    context.fillText(text, left, 4 - LINE / 2);
    left += context.measureText(text).width + 12;
  }
}

/** The element before the plot is its heading. */
export async function savePicture(plot: HTMLElement, name: string) {
  const frame = plot.getBoundingClientRect();
  const layers = [...plot.querySelectorAll<SVGSVGElement | HTMLCanvasElement>("svg, canvas")];
  const boxes = layers.map((layer) => layer.getBoundingClientRect());
  const images = await Promise.all(
    layers.map((layer) => (layer instanceof SVGSVGElement ? imageOf(layer) : layer)),
  );

  const canvas = document.createElement("canvas");
  canvas.width = SCALE * (frame.width + 2 * MARGIN);
  canvas.height = SCALE * (frame.height + 2 * MARGIN + LINE);
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  context.fillStyle = getComputedStyle(plot).getPropertyValue("--card");
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.scale(SCALE, SCALE);
  context.translate(MARGIN, MARGIN + LINE);
  if (plot.previousElementSibling) paintHeading(context, plot.previousElementSibling);
  boxes.forEach(({ left, top, width, height }, place) => {
    context.drawImage(images[place], left - frame.left, top - frame.top, width, height);
  });

  const link = document.createElement("a");
  link.download = `${name}.png`;
  link.href = canvas.toDataURL();
  link.click();
}
