// What a script for `upshift --policy=FILE.js` is told, and may answer. `queue.js` shows how to refer to this file.
// Times are milliseconds on the program's clock, and lines and columns count from 1.

/**
 * The value of `--policy.NAME=VALUE`, or else the default, whose type it has. Ask for each parameter while the script is
 * being loaded.
 */
declare function parameter(name: string, fallback: number): number;
declare function parameter(name: string, fallback: boolean): boolean;
declare function parameter(name: string, fallback: string): string;

declare namespace Upshift {
  /** Where a tier may be null, that is the interpreter. */
  type Tier = 'maglev' | 'turbofan';

  /** What a script exports. */
  interface Policy {
    /** A function has used up its budget. A boolean stands for `optimize`. */
    onTick(f: Facts): Answer | boolean | void;
    /** The bytes of bytecode until the first tick, and until the first after a fall to the interpreter. */
    initialBudget?(f: Facts): number;
    /** Whether a frame that could get code for its loop does. */
    wantsOsr?(f: Facts): boolean;
    /** A compiler has produced code, which is installed next if it is still valid. */
    onCompile?(f: Facts, compilation: Compilation): void;
    onInstall?(f: Facts, code: Code): void;
    /** One call goes on in the interpreter, and its code is kept. */
    onExit?(f: Facts, reason: string, exit: Departure): void;
    /** Installed code was thrown away. */
    onDeopt?(f: Facts, reason: string, deopt: Departure): void;
    /** The program has ended. */
    onFinish?(): void;
  }

  interface Answer {
    /** Where the function is to go, or null to wait. */
    tier?: Tier | null;
    /** False waits whatever `tier` is; true with no `tier` means TurboFan. */
    optimize?: boolean;
    /** The bytes of bytecode until the next tick. */
    budget?: number;
    /** What events and `--trace-opt` call the decision. */
    reason?: string;
    /** In the compiler's queue, the highest goes first. It is 0 by default, and the engine ranks equal ones. */
    priority?: number;
    /** For this function, takes the place of `--passes`. */
    passes?: Pass[];
    /** For this function, adds to `--disable-pass`. */
    disablePasses?: Pass[];
    /** The functions that are to wait for code no longer: true for this one, or ids. */
    cancel?: boolean | number[];
  }

  /** A pass of the native tiers, as `--list-passes` names it. */
  type Pass = string;

  interface Named {
    readonly name: string;
    /** Of a function literal, in this run. */
    readonly id: number;
    readonly file: string;
    readonly line: number;
    readonly column: number;
  }

  interface Facts extends Named {
    /** The same in every run, wherever the file lies, for as long as its text stays the same. */
    readonly key: string;
    /** It equals `performance.now()`. */
    readonly time: number;
    /** The best that it runs in, at its entry or in the frame that has ticked. */
    readonly tier: Tier | null;
    /** The tier whose code it is waiting for. */
    readonly marked: Tier | null;
    /** The lowest above those two that could compile it. With null, no choice of a tier matters. */
    readonly nextTier: Tier | null;
    /** The highest that is switched on and has not given it up. */
    readonly topTier: Tier | null;
    /** In `wantsOsr`, the tier that would compile the loop. */
    readonly loopTier: Tier | null;
    /** Those before this one, since its feedback changed, it got quick code, or it lost code. */
    readonly ticks: number;
    readonly bytecodeLength: number;
    /** These three count in the interpreter and in quick code, modulo 2 ** 32. */
    readonly invocations: number;
    readonly backEdges: number;
    readonly bytesRun: number;
    /** The bytes run since its own feedback last changed, or it was last deoptimized. */
    readonly stableBytes: number;
    /** How often its own feedback has changed. */
    readonly feedbackChanges: number;
    /** The feedback of any function has changed since the last tick of any function. */
    readonly feedbackChanged: boolean;
    /** Of TurboFan's code. */
    readonly deopts: number;
    readonly maglevDeopts: number;
    readonly queueLength: number;

    // The rest are found out when they are first read, which must be during the hook.

    /** How deep the loop lies at whose back edge it has ticked, from 1. Anywhere else it is 0. */
    readonly loopDepth: number;
    readonly maxLoopDepth: number;
    readonly sites: Sites;
    /** What each tier has spent on this function. */
    readonly compilations: Record<Tier, Effort>;
    /** What it has spent on all functions. */
    readonly allCompilations: Record<Tier, Effort>;
    /** In `onTick` and `wantsOsr`, the nearest 16 functions below it on the stack. Elsewhere it is empty. */
    readonly callers: Caller[];
    /** The compilations that wait for a thread or run on one, the most urgent first. */
    readonly queue: Job[];
  }

  /** How many a function has. The last three count among the first two. */
  interface Sites {
    readonly calls: number;
    readonly properties: number;
    /** Those that have never run. */
    readonly unreached: number;
    /** The property accesses that tell several shapes apart. */
    readonly polymorphic: number;
    /** Those that have seen too many shapes or keys, and the calls of several functions. */
    readonly megamorphic: number;
  }

  interface Effort {
    readonly count: number;
    /** On any thread. */
    readonly time: number;
    /** The sum over the compilations, without what they inlined. */
    readonly bytecodeLength: number;
  }

  interface Site {
    readonly file: string;
    readonly line: number;
    readonly column: number;
    readonly bytecodeOffset: number;
  }

  interface Caller extends Named {
    /** Of its frame. */
    readonly tier: Tier | null;
    /** Of the call. */
    readonly site: Site;
  }

  interface Code {
    readonly tier: Tier;
    /** Whether it is entered at a loop. */
    readonly osr: boolean;
  }

  interface Job extends Named, Code {
    /** The size of its graph. */
    readonly nodes: number;
    readonly priority: number;
    /** When it was queued. */
    readonly since: number;
  }

  interface Compilation extends Code {
    /** How long it took, and how long it waited for a thread. */
    readonly time: number;
    readonly queued: number;
    readonly nodes: number;
    readonly codeBytes: number;
    readonly inlined: Named[];
  }

  interface Departure extends Code {
    readonly kind: 'eager' | 'lazy' | 'aged';
    readonly reason: string;
    /** Of the guard that failed, which may lie in an inlined function. */
    readonly site: Site | null;
  }
}
