// Shows a table from the server, and reports a click by the file's row that the button was drawn for.
const SETTLING_MS = 500;

export default function ({ data, parentElement, setTriggerValue }) {
  let table = parentElement.querySelector(".eroc-table");
  if (!table) {
    table = parentElement.appendChild(document.createElement("div"));
    table.className = "eroc-table";
  }
  if (table.markup !== data.markup) {
    const replaced = table.markup !== undefined;
    table.innerHTML = table.markup = data.markup;
    if (replaced) settle([...table.querySelectorAll("button")]);
  }
  table.onclick = (event) => {
    const button = event.target.closest("button");
    if (button) setTriggerValue("click", { ...button.dataset, table: data.table });
  };

  // Reloading or closing the tab would discard the corrections.
  const askFirst = (event) => event.preventDefault();
  window.removeEventListener("beforeunload", table.askFirst);
  table.askFirst = askFirst;
  if (data.corrected) window.addEventListener("beforeunload", askFirst);
  return () => window.removeEventListener("beforeunload", askFirst);
}

// A hand already on its way to a button must not hit the one that has just taken its place.
function settle(buttons) {
  for (const button of buttons) button.disabled = true;
  setTimeout(() => buttons.forEach((button) => (button.disabled = false)), SETTLING_MS);
}
