use std::io::Write;

use upshift_vm::flags::Flags;

use super::*;

const PAST: Millis = Millis(0);
const NEVER: Millis = Millis(1 << 40);

/// The callbacks that run, in order.
fn run(setup: impl FnOnce(&mut EventLoop), mut callback: impl FnMut(&mut EventLoop, usize)) -> Vec<usize> {
    let events = Events::new(&Flags::default()).unwrap();
    let mut event_loop = EventLoop::new().unwrap();
    setup(&mut event_loop);
    let mut order = Vec::new();
    while let Some(Token(token)) = event_loop.next(&events).unwrap() {
        order.push(token);
        callback(&mut event_loop, token);
    }
    order
}

#[test]
fn phases_run_in_order() {
    let (mut sender, mut receiver) = mio::unix::pipe::new().unwrap();
    sender.write_all(b"x").unwrap();
    let setup = |event_loop: &mut EventLoop| {
        event_loop.queue(Token(5), Phase::Close);
        event_loop.queue(Token(4), Phase::Check);
        event_loop.watch(Token(3), &mut receiver, Interest::READABLE).unwrap();
        event_loop.queue(Token(2), Phase::Prepare);
        event_loop.queue(Token(1), Phase::Pending);
        event_loop.start_timer(Token(0), PAST);
    };
    let order = run(setup, |event_loop, token| match token {
        0 => event_loop.start_timer(Token(6), PAST),
        3 => event_loop.stop(Token(3)),
        _ => {}
    });
    assert_eq!(order, [0, 1, 2, 3, 4, 5, 6]);
}

#[test]
fn timers_fire_by_due_time_and_then_in_the_order_set() {
    let setup = |event_loop: &mut EventLoop| {
        for (token, due) in [(3, 9), (2, 2), (1, 2), (0, 1), (2, 2)] {
            event_loop.start_timer(Token(token), Millis(due));
        }
    };
    assert_eq!(run(setup, |_, _| {}), [0, 1, 2, 3]);
}

#[test]
fn a_callback_that_queues_itself_waits_for_the_next_turn() {
    let mut rounds = 0..2;
    let order = run(
        |event_loop| event_loop.queue(Token(0), Phase::Check),
        |event_loop, token| {
            if token == 0 && rounds.next().is_some() {
                event_loop.queue(Token(0), Phase::Check);
                event_loop.start_timer(Token(1), PAST);
            }
        },
    );
    assert_eq!(order, [0, 1, 0, 1, 0]);
}

#[test]
fn a_due_callback_can_be_stopped() {
    let setup = |event_loop: &mut EventLoop| (0..3).for_each(|token| event_loop.start_timer(Token(token), PAST));
    assert_eq!(run(setup, |event_loop, _| event_loop.stop(Token(1))), [0, 2]);
}

#[test]
fn unreferenced_handles_run_only_while_another_is_alive() {
    let setup = |event_loop: &mut EventLoop| {
        for (token, due, referenced) in [(0, PAST, false), (1, Millis(2), true), (2, NEVER, false)] {
            event_loop.start_timer(Token(token), due);
            event_loop.set_referenced(Token(token), referenced);
        }
    };
    assert_eq!(run(setup, |_, _| {}), [0, 1]);
}
