// Moves through the frames of a recording. It knows nothing of the page.

const SECONDS_A_BEAT = 3.5;
const LONGEST_WAIT = 0.8; // seconds, where the recording leaves events out

class RecordedPlayer {
  place = 0;
  beat = null; // of the explanation that leads up to this frame
  clock = 0;
  isPlaying = false;
  #beatDue = Infinity;

  constructor({ frames, stop, meanRate }, speed) {
    Object.assign(this, { frames, stop, meanRate, speed });
    // A track has a scene for each beat, and then one for the frame.
    let scenes = 0;
    for (const frame of frames) frame.scene = (scenes += frame.beats + 1) - 1;
  }

  get frame() {
    return this.frames[this.place];
  }

  get scene() {
    return this.frame.scene - (this.beat === null ? 0 : this.frame.beats - this.beat);
  }

  get needsTicks() {
    return this.isPlaying || this.#beatDue < Infinity;
  }

  goTo(place) {
    this.place = Math.max(0, Math.min(place, this.frames.length - 1));
    Object.assign(this, { beat: null, clock: this.frame.clock, isPlaying: false });
    this.#beatDue = Infinity;
  }

  // The first frame of the nearest event that the recording holds
  goToEvent(event) {
    const distances = this.frames.map((frame) => Math.abs(frame.event - event));
    this.goTo(distances.indexOf(Math.min(...distances)));
  }

  toggle() {
    const [wasPlaying, clock] = [this.isPlaying, this.clock];
    const isOver = !wasPlaying && this.place === this.frames.length - 1;
    this.goTo(isOver ? 0 : this.place);
    if (!isOver) this.clock = clock;
    this.isPlaying = !wasPlaying;
  }

  back() {
    if (!this.beat) return this.goTo(this.place - 1);
    this.beat--;
    this.#beatDue = Infinity;
  }

  // Returns whether the recording has an explanation here.
  explain(byItself) {
    if (this.beat !== null && this.beat + 1 < this.frame.beats) this.beat++;
    else if (this.frames[this.place + 1]?.beats) {
      this.goTo(this.place + 1);
      this.beat = 0;
    } else return false;
    this.#beatDue = byItself && this.beat + 1 < this.frame.beats ? SECONDS_A_BEAT : Infinity;
    return true;
  }

  tick(seconds) {
    if (this.isPlaying) this.#playOn(seconds);
    else if ((this.#beatDue -= seconds) <= 0) this.explain(true);
  }

  // Model time passes evenly, so a burst looks like one.
  #playOn(seconds) {
    const last = this.place < this.stop ? this.stop : this.frames.length - 1;
    const next = this.frames[this.place + 1] ?? this.frame;
    const least = next.event > this.frame.event + 1 ? (next.clock - this.frame.clock) / LONGEST_WAIT : 0;
    this.clock += seconds * Math.max(this.speed / this.meanRate, least);
    while (this.place < last && this.frames[this.place + 1].clock <= this.clock) this.place++;
    if (this.place === last) this.goTo(last);
  }
}
