// Returns from a refused form to its page, where js/shell.js shows the reason.
//
// This is no module, so that it runs before the page about the refusal is shown.

if (document.referrer.startsWith(`${location.origin}/`)) {
  sessionStorage.setItem("memvet-refusal", document.currentScript.dataset.message);
  location.replace(document.referrer);
}
