// Signing in again without leaving the page, so that nothing typed is lost.

const WATCH_MS = 2000;
const template = document.getElementById("signin-again");
const dialog = document.importNode(template.content.firstElementChild, true);
const form = dialog.querySelector("form");
const error = form.querySelector("[role=alert]");
const csrf = document.querySelector("meta[name=csrf-token]");
let asking = null;

/** The headers that show a request to come from this page, in this browser. */
export const credentials = () => ({ "X-CSRFToken": csrf.content, "X-Browser-Key": browserKey() });

export const isAsking = () => dialog.open;

/** Whether this browser may change things; null if the server can't say. */
export async function isSignedIn() {
  const response = await fetch(template.dataset.state, { headers: credentials() }).catch(() => null);
  if (!response?.ok) return null;
  const state = await response.json();
  csrf.content = state.csrf_token; // its cookie may have been cleared too
  for (const field of document.querySelectorAll("[name=csrfmiddlewaretoken]")) field.value = csrf.content;
  return state.signed_in;
}

/** Ask for the password. Resolves to false if the person cancels, or signs in from another tab. */
export function signInAgain() {
  asking ??= new Promise((resolve) => {
    dialog.returnValue = "";
    error.hidden = true;
    const watch = setInterval(async () => {
      if ((await isSignedIn()) && !form.inert) dialog.close();
    }, WATCH_MS);
    dialog.onclose = () => {
      clearInterval(watch);
      asking = null;
      dialog.remove();
      form.elements.password.value = "";
      resolve(dialog.returnValue === "done");
    };
    document.body.append(dialog);
    dialog.showModal();
  });
  return asking;
}

form.addEventListener("reset", () => dialog.close());
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const body = new URLSearchParams(new FormData(form));
  form.inert = true;
  const headers = { ...credentials(), "X-Requested-With": "fetch" };
  const response = await fetch(form.action, { method: "POST", body, headers }).catch(() => null);
  form.inert = false;
  if (response?.ok) return dialog.close("done");
  error.textContent = (await response?.text()) || document.getElementById("toasts").dataset.unreachable;
  error.hidden = false;
  form.elements.password.select();
});
