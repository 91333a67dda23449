// The page of `logmill ui`. What follows the # of its address is a submission's id, or nothing.
import { render } from "preact";

import { Overview } from "./cluster/overview";
import { Submission } from "./cluster/submission";
import { Header } from "./components/page";
import { useRememberedScroll } from "./memory";

function View({ id }: { id: string }) {
  useRememberedScroll();
  return id ? <Submission id={id} /> : <Overview />;
}

const root = document.body.appendChild(document.createElement("div"));

function show() {
  const id = location.hash.slice(1);
  render(
    <>
      <Header>
        <h1>
          <a href="#">logmill cluster</a>
        </h1>
      </Header>
      <View key={id} id={id} />
    </>,
    root,
  );
}

addEventListener("hashchange", () => {
  show();
  root.querySelector("a")?.focus({ preventScroll: true }); // The link that had it is gone.
});
show();
