// Limits how many events of a kind leave the page, and counts the rest, so that a flood costs little and hides nothing.

import { now } from "../core/natives.js";
import { beforeBatch, emit, schedule } from "../core/outbox.js";

const PERIOD_MS = 1000;

export class Ration {
  /**
   * @param {string} type
   * @param {number} perPeriod For each level and epoch, so that chatter cannot crowd out an action's error.
   */
  constructor(type, perPeriod) {
    this.type = type;
    this.perPeriod = perPeriod;
    /** @type {Map<string, {level: string, epoch: number, start: number, used: number, dropped: number}>} */
    this.shares = new Map();
    beforeBatch(() => this.reportDrops());
  }

  /**
   * @param {string} level
   * @param {number} epoch
   * @param {() => boolean} [isWanted] Lets an event through although the share is used up.
   */
  allows(level, epoch, isWanted) {
    const key = level + epoch;
    let share = this.shares.get(key);
    if (!share) this.shares.set(key, (share = { level, epoch, start: now(), used: 0, dropped: 0 }));
    if (++share.used <= this.perPeriod) return true;
    if (now() - share.start > PERIOD_MS) return (share.start = now()), (share.used = 1), true;
    if (isWanted?.()) return true;
    if (!share.dropped++) schedule();
    return false;
  }

  /** @param {object} fields */
  emit(fields) {
    emit({ type: this.type, ...fields });
  }

  reportDrops() {
    this.shares.forEach((share, key) => {
      if (share.dropped) emit({ type: "dropped", of: this.type, level: share.level, epoch: share.epoch, count: share.dropped });
      else if (now() - share.start > PERIOD_MS) this.shares.delete(key);
      share.dropped = 0;
    });
  }
}
