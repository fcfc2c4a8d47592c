use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{self, InstBuilder, MemFlagsData, StackSlotData, StackSlotKind, Value};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use std::sync::mpsc::channel;
use upshift_codegen::*;
use upshift_gc::{CodeBlock, CodeSpace};

/// A C function from one word to one word.
fn function(target: &Target, body: impl FnOnce(&mut FunctionBuilder, Value) -> Value) -> ir::Function {
    let signature = word_signature(target.c_call_conv(), 1, 1);
    let mut function = ir::Function::with_name_signature(Default::default(), signature);
    let mut context = FunctionBuilderContext::new();
    let mut b = FunctionBuilder::new(&mut function, &mut context);
    let entry = b.create_block();
    b.append_block_params_for_function_params(entry);
    b.switch_to_block(entry);
    let argument = b.block_params(entry)[0];
    let result = body(&mut b, argument);
    b.ins().return_(&[result]);
    b.seal_all_blocks();
    b.finalize(target.frontend_config());
    function
}

fn run(block: &CodeBlock, argument: u64) -> u64 {
    // SAFETY: the block holds the code of a `function`.
    unsafe { std::mem::transmute::<*const u8, extern "C" fn(u64) -> u64>(block.as_ptr())(argument) }
}

fn host() -> (Target, CodeSpace) {
    (Target::host(Options::default()).unwrap(), CodeSpace::new(1 << 16).unwrap())
}

#[test]
fn code_from_another_thread_runs_under_every_setting() {
    let space = host().1;
    let thread = CompilerThread::new();
    for (opt_level, register_allocator) in
        [(OptLevel::None, RegisterAllocator::SinglePass), (OptLevel::Speed, RegisterAllocator::Backtracking)]
    {
        let target = Target::host(Options { opt_level, register_allocator, ..Options::default() }).unwrap();
        let square = function(&target, |b, x| b.ins().imul(x, x));
        let sent = target.clone();
        thread.submit(0, Box::new(move || sent.compile(square, true).unwrap()));
        thread.wait_idle();
        let code = thread.take_finished().remove(0);
        let block = install(&space, &code).unwrap();
        assert_eq!(run(&block, 12), 144);
        assert!(code.clif.unwrap().contains("imul v0, v0"));
        let listing = disassemble(block.bytes(), block.address());
        assert!(listing.starts_with(&format!("{:#x}", block.address())) && listing.contains("mul"), "{listing}");
    }
}

#[test]
fn rounding_works_on_a_baseline_processor() {
    let target = Target::host(Options { host_features: false, ..Options::default() }).unwrap();
    let space = host().1;
    for (index, expected) in [-3.0, -2.0, -2.0, -2.0].into_iter().enumerate() {
        let round = function(&target, |b, bits| {
            let x = b.ins().bitcast(F64, MemFlagsData::new(), bits);
            let rounded = match index {
                0 => b.ins().floor(x),
                1 => b.ins().ceil(x),
                2 => b.ins().trunc(x),
                _ => b.ins().nearest(x),
            };
            b.ins().bitcast(I64, MemFlagsData::new(), rounded)
        });
        let block = install(&space, &target.compile(round, false).unwrap()).unwrap();
        let round = |x: f64| f64::from_bits(run(&block, x.to_bits()));
        assert_eq!(
            (round(-2.5), round(2.25), round(2.75)),
            (expected, [2., 3., 2., 2.][index], [2., 3., 2., 3.][index])
        );
        assert_eq!(disassemble(block.bytes(), 0).contains("call"), cfg!(target_arch = "x86_64"));
    }
}

#[test]
fn a_large_frame_is_probed_inline_and_reported() {
    let (target, space) = host();
    let through_memory = function(&target, |b, x| {
        let slot = b.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, 100_000, 3));
        b.ins().stack_store(I64, x, slot, 0);
        b.ins().stack_load(I64, I64, slot, 0)
    });
    let code = target.compile(through_memory, false).unwrap();
    assert!((100_000..100_100).contains(&code.frame_bytes));
    assert_eq!(run(&install(&space, &code).unwrap(), 5), 5);
}

#[test]
fn invalid_ir_is_an_error_and_a_full_space_is_none() {
    let target = Target::host(Options { verify: true, ..Options::default() }).unwrap();
    let wrong_result = function(&target, |b, _| b.ins().f64const(1.0));
    assert!(target.compile(wrong_result, false).err().unwrap().to_string().contains("must match function signature"));

    let space = CodeSpace::new(64).unwrap();
    let code = target.compile(function(&target, |_, x| x), false).unwrap();
    let first = install(&space, &code).unwrap();
    assert!(install(&space, &code).is_none());
    drop(first);
    assert_eq!(run(&install(&space, &code).unwrap(), 9), 9);
}

#[test]
fn the_most_urgent_job_runs_first() {
    let thread = CompilerThread::new();
    let (release, gate) = channel();
    thread.submit(u64::MAX, Box::new(move || gate.recv().unwrap()));
    for (priority, name) in [(1, 'd'), (9, 'b'), (1, 'e'), (5, 'c')] {
        thread.submit(priority, Box::new(move || name));
    }
    assert!(!thread.has_finished());
    release.send('a').unwrap();
    thread.wait_idle();
    assert!(thread.has_finished());
    assert_eq!(String::from_iter(thread.take_finished()), "abcde");
    assert!(!thread.has_finished());
}

#[test]
fn dropping_the_thread_abandons_its_jobs() {
    let thread = CompilerThread::new();
    let (release, gate) = channel::<()>();
    let (ran, log) = channel();
    thread.submit(1, Box::new(move || _ = gate.recv()));
    thread.submit(0, Box::new(move || ran.send(()).unwrap()));
    drop(thread);
    drop(release);
    assert!(log.recv().is_err());
}

#[test]
#[should_panic(expected = "a bug in a pass")]
fn a_panic_in_a_job_reaches_the_owner() {
    let thread = CompilerThread::<()>::new();
    thread.submit(0, Box::new(|| panic!("a bug in a pass")));
    thread.wait_idle();
    thread.take_finished();
}

#[test]
fn the_perf_map_is_fresh_and_gives_each_address_one_name() {
    let (target, space) = host();
    let code = target.compile(function(&target, |_, x| x), false).unwrap();
    std::fs::write(perf::map_path(), "1000 20 stale\n").unwrap();
    let mut expected = String::new();
    let addresses = ["two\nlines", "second"].map(|name| {
        perf::open_map().unwrap();
        let block = install(&space, &code).unwrap();
        perf::record(&block, name, &[]);
        expected += &format!("{:x} {:x} {}\n", block.address(), block.size(), name.replace('\n', " "));
        block.address()
    });
    let text = std::fs::read_to_string(perf::map_path()).unwrap();
    std::fs::remove_file(perf::map_path()).unwrap();
    assert_eq!(text, expected);
    assert_ne!(addresses[0], addresses[1]);
}
