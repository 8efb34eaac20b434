import { render } from "preact";

const root = document.getElementById("app");
if (root) render(<a href="openapi.json">The runlease API</a>, root);
