// Pointing at a line of the scenario shows what it caused, and the other way round. A click scrolls there.
const linked = '.scenario [data-line], .moment:not([data-line="0"])';
const partners = (element) => document.querySelectorAll(`:is(${linked})[data-line="${element.dataset.line}"]`);

document.addEventListener('mouseover', (event) => {
  document.querySelectorAll('.chosen').forEach((each) => each.classList.remove('chosen'));
  const element = event.target.closest(linked);
  if (element) partners(element).forEach((each) => each.classList.add('chosen'));
});

document.addEventListener('click', (event) => {
  const element = event.target.closest(linked);
  if (!element) return;
  [...partners(element)].find((each) => each.tagName !== element.tagName)?.scrollIntoView({block: 'center'});
});
