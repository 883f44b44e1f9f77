// What every signed-in page does: the waiting count, the `?` sheet, and htmx's manners.

import "./jump.js";
import { onAction } from "./keys.js";
import { isVouchedFor, onChange } from "./live.js";
import { credentials, isSignedIn, signInAgain } from "./signin.js";
import { toast, toastFailure } from "./toasts.js";

const title = document.title;

onChange(({ waiting }) => {
  const count = document.querySelector("[data-waiting]");
  count.textContent = waiting.toLocaleString(document.documentElement.lang);
  count.hidden = !waiting;
  document.title = waiting ? `(${count.textContent}) ${title}` : title;
});

// From js/refused.js.
const refusal = sessionStorage.getItem("memvet-refusal");
sessionStorage.removeItem("memvet-refusal");
if (refusal) toastFailure(refusal);

onAction("help", () => document.getElementById("shortcuts").showModal());
if (document.querySelector("[type=search]")) {
  onAction("search", () => document.querySelector("[type=search]").select());
}

document.addEventListener("htmx:configRequest", ({ detail }) => {
  Object.assign(detail.headers, credentials());
});
document.addEventListener("htmx:responseError", async ({ detail: { xhr } }) => {
  const isSignedOut = xhr.status === 403 && (await isSignedIn()) === false;
  if (!isSignedOut || !(await signInAgain())) toastFailure(xhr.responseText);
  else toast(document.getElementById("toasts").dataset.signedIn);
});
// What was refused because it has changed is shown as it is now.
document.addEventListener("htmx:responseError", ({ detail: { xhr, elt } }) => {
  if (xhr.status !== 409 || !elt.matches("[data-refreshes]")) return;
  const part = elt.closest("[hx-target]").getAttribute("hx-target");
  htmx.ajax("GET", location.href, { target: part, select: part, swap: "outerHTML show:none" });
});
document.addEventListener("htmx:sendError", () => toastFailure());
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const { done } = detail.requestConfig.elt.dataset;
  detail.ignoreTitle = true;
  if (done && !detail.isError) toast(done);
});

// A refused form would take its draft away with the page, so in any doubt ask the server first.
let checked = null;
document.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  const leavesPage = !event.defaultPrevented && form.getAttribute("method") === "post";
  if (!leavesPage || form === checked || form.matches(".account") || isVouchedFor()) return;
  event.preventDefault();
  const isIn = await isSignedIn();
  if (isIn === null) return toastFailure();
  if (!isIn && !(await signInAgain())) return;
  checked = form;
  form.requestSubmit(submitter);
  checked = null;
});

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-copy]");
  if (!button) return;
  try {
    await navigator.clipboard.writeText(button.dataset.copy);
    toast(button.dataset.done);
  } catch {
    // Plain HTTP beyond loopback has no clipboard; leave the command ready for Ctrl+C.
    getSelection().selectAllChildren(button.previousElementSibling);
  }
});

// On a phone the pages' links scroll sideways.
const current = document.querySelector(".sidebar [aria-current]");
if (current) current.closest("nav").scrollLeft = current.offsetLeft - innerWidth / 2;
