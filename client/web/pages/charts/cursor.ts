import { useState } from "preact/hooks";

/**
 * Which of `count` items of a chart the pointer or the arrow keys are on, if any. Spread `keys`
 * over the chart's element. Up and Down move by `stride`.
 */
export function useCursor(count: number, stride: number) {
  const [index, moveTo] = useState<number | null>(null);
  const onKeyDown = (event: KeyboardEvent) => {
    const steps: Record<string, number> = {
      ArrowLeft: -1,
      ArrowRight: 1,
      ArrowUp: -stride,
      ArrowDown: stride,
      Home: -count,
      End: count,
    };
    if (!(event.key in steps) || event.altKey) return;
    event.preventDefault();
    moveTo(Math.max(0, Math.min((index ?? -1) + steps[event.key], count - 1)));
  };
  const leave = () => moveTo(null);
  // A finger leaves as soon as it is lifted, and what it pointed at should stay.
  const onPointerLeave = (event: PointerEvent) => event.pointerType === "mouse" && leave();
  return { index, moveTo, keys: { tabIndex: 0, onKeyDown, onBlur: leave, onPointerLeave } };
}
