import { select } from "./widgets/dom.js";

/** @param {HTMLElement[]} sections */
export function markCurrentPart(sections) {
  const nav = select(document, "nav");
  const links = [...nav.querySelectorAll("a")];
  const mark = (/** @type {string} */ id) => {
    for (const link of links) {
      link.ariaCurrent = link.hash === `#${id}` ? "location" : null;
      if (link.ariaCurrent) {
        nav.scrollLeft = link.offsetLeft - (nav.clientWidth - link.clientWidth) / 2;
      }
    }
  };
  const observer = new IntersectionObserver(
    (entries) => entries.filter((each) => each.isIntersecting).forEach((on) => mark(on.target.id)),
    { rootMargin: "-40% 0px -59%" },
  );
  sections.forEach((section) => observer.observe(section));
}

/** The page follows the system's theme until the button is pressed. */
export function offerThemes() {
  const button = select(document, "#theme");
  const system = matchMedia("(prefers-color-scheme: dark)");
  const { dataset } = document.documentElement;
  const isDark = () => (dataset.theme ? dataset.theme === "dark" : system.matches);
  const draw = () => button.setAttribute("aria-pressed", String(isDark()));
  button.addEventListener("click", () => {
    dataset.theme = isDark() ? "light" : "dark";
    draw();
  });
  system.addEventListener("change", draw);
  draw();
}
