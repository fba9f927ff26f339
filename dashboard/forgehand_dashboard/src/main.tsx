import { render } from "preact";
import { App } from "./App";
import { resumeHolding } from "./holding";
import { Door } from "./pages/Door";
import { prepareSignIn } from "./signIn";
import "./styles/base.css";
import "./styles/lists.css";
import "./styles/run.css";

const root = document.getElementById("app")!;

prepareSignIn().then(
  () => {
    resumeHolding();
    render(<App />, root);
  },
  (error) => render(<Door error={error} />, root),
);
