import { call } from "./api.js";

const form = document.querySelector("#new-project");
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const path = `/projects/${encodeURIComponent(new FormData(form).get("name").trim())}`;
  try {
    await call("PUT", `/api/v1${path}`);
    location.assign(`${path}/upload`);
  } catch (error) {
    Object.assign(document.querySelector("#refusal"), { hidden: false, textContent: error.message });
  }
});
