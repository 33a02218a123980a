// What every page needs and Streamlit lacks. Streamlit may run this again, so it listens only once.
if (!window.erocListening) {
  window.erocListening = true;

  // Browsers withhold navigator.clipboard on plain HTTP, but not this older way, which also says whether it worked.
  const copy = (button) => {
    const letter = button.closest(".eroc-letter");
    getSelection().selectAllChildren(letter.querySelector(".eroc-letter-text"));
    const asPlainText = (event) => {
      event.clipboardData.setData("text/plain", getSelection().toString().trim());
      event.preventDefault();
    };
    document.addEventListener("copy", asPlainText);
    const copied = document.execCommand("copy");
    document.removeEventListener("copy", asPlainText);
    letter.querySelector("[role=status]").textContent = copied ? "Copied." : "Not copied: press Ctrl+C.";
  };

  const savePdf = ({ pdf, name }) => {
    const bytes = Uint8Array.from(atob(pdf), (character) => character.charCodeAt(0));
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([bytes], { type: "application/pdf" }));
    link.download = name;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000); // some browsers read it only after asking where to save
  };

  document.addEventListener("click", ({ target }) => {
    if (target.matches(".eroc-pdf")) savePdf(target.dataset);
    if (target.closest(".eroc-copy")) copy(target);
    // On a phone the menu covers the page that was just chosen.
    if (target.closest("[data-testid=stSidebar] a")) {
      document.querySelector("[data-testid=stSidebarCollapseButton] button")?.click();
    }
  });

  // A download button checks its address with a fetch that it never reads. With no cache to drain into, each large
  // file would hold one of the browser's six connections for good, so the check asks for the headers alone.
  const plainFetch = window.fetch;
  const isDownload = (address) => /\/media\/[0-9a-f]+(\.\w+)?$/.test(address);
  window.fetch = (address, options) =>
    plainFetch(address, isDownload(address) ? { ...options, method: "HEAD" } : options);

  // Streamlit drops a change made while the connection is down, yet goes on showing it. A new run sends every control.
  const app = document.querySelector(".stApp");
  let runOwed = false;
  const catchUp = () => {
    const button = document.querySelector(".st-key-unseen-rerun button:enabled");
    if (app.dataset.testConnectionState !== "CONNECTED") runOwed = true;
    else if (runOwed && button) {
      runOwed = false;
      button.click();
    }
  };
  const connectionAndButtons = { subtree: true, attributeFilter: ["data-test-connection-state", "disabled"] };
  new MutationObserver(catchUp).observe(app, connectionAndButtons);
}
