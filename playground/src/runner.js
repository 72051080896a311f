// Puts requests to a worker in turn. A worker cannot be interrupted, only ended, and a new one
// takes seconds to start. So a slow request starts a spare, which takes over if that request is
// no longer wanted.

const SLOW_MS = 1000;
const SECONDS_FOR_A_REQUEST = 30;
const OVERDUE_MS = 2000 * SECONDS_FOR_A_REQUEST; // one long step of arithmetic sees no clock
const TOO_LARGE = { elsewhere: "This is too large for a browser." };

export class Runner {
  #queue = [];
  #current = null;
  #spare = null;
  #worker;
  #onChange;

  constructor(onChange) {
    this.#onChange = onChange;
    this.#worker = this.#start();
  }

  get isReady() {
    return this.#worker.isReady;
  }

  get fault() {
    return this.#worker.fault;
  }

  get isBusy() {
    return [this.#current, ...this.#queue].some((each) => each && !each.signal.aborted);
  }

  /** Resolves to the answer, or to null once the signal says that it is not wanted. */
  ask(request, signal) {
    return new Promise((resolve) => {
      const settle = (answer) => resolve(signal.aborted ? null : answer);
      this.#queue.push({ request, signal, settle });
      this.#advance();
    });
  }

  /** Ends the work under way at once. Its signal, and those of the queue, must be aborted. */
  stop() {
    if (this.#current) this.#replace(null);
    else this.#advance();
  }

  #start() {
    const worker = new Worker("worker.js", { type: "module" });
    worker.onmessage = ({ data }) => this.#receive(worker, data);
    worker.onerror = (event) => this.#receive(worker, { fault: event.message ?? "no worker" });
    return worker;
  }

  #receive(worker, { ready, answer, fault, exhausted }) {
    if (ready || !worker.isReady) {
      Object.assign(worker, { isReady: ready, fault });
      this.#advance();
    } else if (worker === this.#worker && this.#current) {
      if (exhausted) this.#replace(TOO_LARGE);
      else this.#finish(answer ?? { failure: { message: `a fault in rsacheck: ${fault}` } });
    }
  }

  #finish(answer) {
    this.#current.timers.forEach(clearTimeout);
    this.#current.settle(answer);
    this.#current = null;
    this.#advance();
  }

  #replace(answer) {
    this.#worker.terminate();
    this.#worker = this.#spare && !this.#spare.fault ? this.#spare : this.#start();
    this.#spare = null;
    this.#finish(answer);
  }

  #advance() {
    for (const each of this.#queue) if (each.signal.aborted) each.settle(null);
    this.#queue = this.#queue.filter((each) => !each.signal.aborted);
    const current = this.#current;
    if (current?.isSlow && current.signal.aborted && this.#spare?.isReady) this.#replace(null);
    else if (!current && this.isReady && this.#queue.length) this.#send(this.#queue.shift());
    this.#onChange();
  }

  #send(next) {
    const slow = () => {
      next.isSlow = true;
      this.#spare ??= this.#start();
      this.#advance();
    };
    next.timers = [
      setTimeout(slow, SLOW_MS),
      setTimeout(() => this.#replace(TOO_LARGE), OVERDUE_MS),
    ];
    this.#current = next;
    this.#worker.postMessage({ ...next.request, seconds: SECONDS_FOR_A_REQUEST });
  }
}
