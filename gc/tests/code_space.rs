use upshift_gc::{CodeBlock, CodeSpace};

/// Installs a function that returns `value`.
fn install(space: &CodeSpace, value: u8) -> CodeBlock {
    let code = if cfg!(target_arch = "x86_64") {
        [0xb8, value, 0, 0, 0, 0xc3, 0x90, 0x90]
    } else {
        (0xd65f_03c0_5280_0000 | u64::from(value) << 5).to_le_bytes()
    };
    let mut block = space.allocate(code.len()).unwrap();
    block.write(|bytes| bytes.copy_from_slice(&code)).unwrap();
    block
}

fn run(block: &CodeBlock) -> u32 {
    // SAFETY: `install` wrote a function of this type.
    unsafe { std::mem::transmute::<*const u8, extern "C" fn() -> u32>(block.as_ptr())() }
}

fn permissions(address: usize) -> String {
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    let hex = |text| usize::from_str_radix(text, 16).unwrap();
    let mut rows =
        maps.lines().map(|line| line.split(['-', ' ']).take(2).map(hex).collect::<Vec<_>>()).zip(maps.lines());
    let (_, line) = rows.find(|(range, _)| (range[0]..range[1]).contains(&address)).unwrap();
    line.split(' ').nth(1).unwrap()[..3].to_owned()
}

#[test]
fn a_reused_range_runs_its_new_code() {
    let space = CodeSpace::new(1 << 16).unwrap();
    let first = install(&space, 1);
    let neighbour = install(&space, 2);
    assert_eq!(run(&first), 1);
    let address = first.address();
    drop(first);
    let second = install(&space, 3);
    drop(space);
    assert_eq!((second.address(), run(&second), run(&neighbour)), (address, 3, 2));
}

#[test]
fn pages_are_never_writable_and_executable() {
    let mut block = CodeSpace::new(1 << 16).unwrap().allocate(100).unwrap();
    assert_eq!(block.write(|bytes| permissions(bytes.as_ptr() as usize)).unwrap(), "rw-");
    assert_eq!(permissions(block.address()), "r-x");
}

#[test]
fn freed_ranges_coalesce_in_any_order() {
    let space = CodeSpace::new(1 << 16).unwrap();
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..20 {
        let mut blocks: Vec<_> = std::iter::from_fn(|| space.allocate(rng.usize(1..2000))).collect();
        assert!(blocks.windows(2).all(|pair| pair[0].address() + pair[0].size() <= pair[1].address()));
        assert!(space.bytes_in_use() > space.capacity() - 2048);
        rng.shuffle(&mut blocks);
        drop(blocks);
        assert_eq!(space.bytes_in_use(), 0);
        assert!(space.allocate(space.capacity()).is_some() && space.allocate(space.capacity() + 1).is_none());
    }
}
