//! Rewrites the instructions that wasmtime lacks, or that must reach the engine.
//!
//! Waiting and notifying on a shared memory become calls of a [`Hook`].
//!
//! Emscripten, Dart and J2CL still emit the legacy exception instructions, which become the standard ones:
//!
//! ```text
//! try             block $out
//!   A               block $second
//! catch $tag          block $first
//!   B                   try_table (catch $tag $first) (catch_all $second) A end
//! catch_all             br $out
//!   C                 end B br $out
//! end               end C
//!                 end
//! ```
//!
//! An *arm* is a stretch such as `A`, `B`, the body of a loop or that of the function. One that `rethrow` names keeps
//! its exception in a new local. One that `delegate` names is wrapped in a *landing*, a block from which the exception
//! is thrown again. All this adds labels, so every branch is renumbered.

use super::deferred::Deferred;
use super::types::{Arrow, NewTypes};
use super::{Hook, HookKind, Outline};
use wasm_encoder::{BlockType, Catch, Encode, InstructionSink, ValType};
use wasmparser::{BinaryReader, FunctionBody, MemArg, Operator, Result};

/// Arms are numbered in the order in which they begin.
#[derive(Clone, Copy)]
struct ArmId(usize);

#[derive(Default)]
struct Arm {
    is_rethrown: bool,
    has_landing: bool,
    /// Of the body of a `try`: each handler, with its tag unless it catches all.
    handlers: Vec<(Option<u32>, ArmId)>,
    /// Of the body of a `try` that ends with `delegate`.
    delegate: Option<u32>,
}

/// What a first look at a function finds.
#[derive(Default)]
pub struct Needs {
    pub catches: bool,
    pub is_legacy: bool,
    pub waits: bool,
    pub converts_externs: bool,
    pub longest_array: u32,
    arms: Vec<Arm>,
}

impl Needs {
    pub fn of(body: &FunctionBody<'_>) -> Result<Needs> {
        use Operator::*;
        let mut needs = Needs::default();
        // For each open block, its first arm and its current one.
        let mut open = vec![[needs.add_arm(); 2]];
        for operator in body.get_operators_reader()? {
            let operator = operator?;
            let top = open.len() - 1;
            match operator {
                Block { .. } | Loop { .. } | If { .. } | Try { .. } | TryTable { .. } => {
                    needs.is_legacy |= matches!(operator, Try { .. });
                    needs.catches |= matches!(operator, Try { .. } | TryTable { .. });
                    open.push([needs.add_arm(); 2]);
                }
                Else => open[top][1] = needs.add_arm(),
                Catch { tag_index } => open[top][1] = needs.add_handler(open[top][0], Some(tag_index)),
                CatchAll => open[top][1] = needs.add_handler(open[top][0], None),
                Rethrow { relative_depth } => needs.arms[open[top - relative_depth as usize][1].0].is_rethrown = true,
                Delegate { relative_depth } => {
                    needs.arms[open[top][0].0].delegate = Some(relative_depth);
                    needs.arms[open[top - 1 - relative_depth as usize][1].0].has_landing = true;
                    open.pop();
                }
                ArrayNewFixed { array_size, .. } => needs.longest_array = needs.longest_array.max(array_size),
                AnyConvertExtern => needs.converts_externs = true,
                End => _ = open.pop(),
                MemoryAtomicNotify { .. } | MemoryAtomicWait32 { .. } | MemoryAtomicWait64 { .. } => needs.waits = true,
                _ => {}
            }
        }
        Ok(needs)
    }

    fn add_arm(&mut self) -> ArmId {
        self.arms.push(Arm::default());
        ArmId(self.arms.len() - 1)
    }

    fn add_handler(&mut self, body: ArmId, tag: Option<u32>) -> ArmId {
        let arm = self.add_arm();
        self.arms[body.0].handlers.push((tag, arm));
        arm
    }
}

/// A label of the new code, by the number of labels around it.
#[derive(Clone, Copy)]
struct Label(u32);

/// An open block of the old code.
struct Block {
    ty: Arrow,
    label: Label,
    /// It is a `try` with handlers, and none has begun.
    awaits_handler: bool,
    landing: Option<Label>,
    /// The local that has the current handler's exception.
    exception: u32,
}

struct Rewriter<'a> {
    outline: &'a Outline<'a>,
    arms: &'a [Arm],
    hooks: &'a [Hook],
    deferred: &'a Deferred,
    types: &'a mut NewTypes,
    next_arm: usize,
    next_local: u32,
    blocks: Vec<Block>,
    /// The open labels of the new code.
    depth: u32,
    code: Vec<u8>,
}

pub fn rewrite(
    outline: &Outline<'_>,
    body: &FunctionBody<'_>,
    ty: u32,
    needs: &Needs,
    hooks: &[Hook],
    deferred: &Deferred,
    types: &mut NewTypes,
) -> Result<Vec<u8>> {
    let Arrow { params, results } = Arrow::at(outline, ty);
    let old = |range: std::ops::Range<usize>| &outline.bytes[range];
    let mut locals = body.get_locals_reader()?;
    let locals_start = locals.original_position();
    let groups = locals.get_count();
    let mut next_local = params.len() as u32;
    for _ in 0..groups {
        next_local += locals.read()?.0;
    }
    let mut code = Vec::new();
    (groups + 1).encode(&mut code);
    code.extend(old(locals_start..locals.original_position()));
    needs.arms.iter().filter(|arm| arm.is_rethrown).count().encode(&mut code);
    ValType::EXNREF.encode(&mut code);

    let arms = &needs.arms;
    let mut rewriter =
        Rewriter { outline, arms, hooks, deferred, types, next_arm: 0, next_local, blocks: vec![], depth: 0, code };
    rewriter.begin_block(Arrow { params: Vec::new(), results });
    let mut operators = body.get_operators_reader()?;
    while !operators.eof() {
        let (operator, start) = operators.read_with_offset()?;
        rewriter.translate(operator, old(start..operators.original_position()))?;
    }
    Ok(rewriter.code)
}

impl Rewriter<'_> {
    fn translate(&mut self, operator: Operator<'_>, encoded: &[u8]) -> Result<()> {
        use Operator::*;
        match operator {
            Block { blockty } | Loop { blockty } | If { blockty } => {
                self.code.extend(encoded);
                self.begin_block(Arrow::of_block(self.outline, blockty));
            }
            TryTable { try_table } => {
                let ty = Arrow::of_block(self.outline, try_table.ty);
                let catches = try_table.catches.iter().map(|&catch| self.renumber_catch(catch)).collect();
                self.emit_try_table(&ty, catches);
                self.begin_block(ty);
            }
            Try { blockty } => self.begin_try(Arrow::of_block(self.outline, blockty)),
            Else => {
                self.end_arm();
                self.code.extend(encoded);
                let params = self.block(0).ty.params.clone();
                self.begin_arm(&params);
            }
            Catch { tag_index } => self.begin_handler(Some(tag_index)),
            CatchAll => self.begin_handler(None),
            End | Delegate { .. } => {
                self.end_arm();
                self.close();
                self.blocks.pop();
            }
            Rethrow { relative_depth } => {
                let exception = self.block(relative_depth).exception;
                self.emit().local_get(exception).throw_ref();
            }
            Br { .. } | BrIf { .. } | BrOnNull { .. } | BrOnNonNull { .. } => self.copy_branch(encoded, 1)?,
            BrOnCast { .. } | BrOnCastFail { .. } => {
                // A prefix, an opcode of any length, and flags.
                let opcode_length = encoded[1..].iter().take_while(|&&byte| byte >= 0x80).count() + 1;
                self.copy_branch(encoded, opcode_length + 2)?;
            }
            BrTable { targets } => {
                let labels = targets.targets().map(|target| Ok(self.renumber(target?))).collect::<Result<Vec<_>>>()?;
                let default = self.renumber(targets.default());
                self.emit().br_table(labels, default);
            }
            MemoryAtomicNotify { memarg } => self.call_hook(HookKind::Notify, memarg, encoded),
            MemoryAtomicWait32 { memarg } => self.call_hook(HookKind::Wait32, memarg, encoded),
            MemoryAtomicWait64 { memarg } => self.call_hook(HookKind::Wait64, memarg, encoded),
            _ => self.deferred.copy(&operator, encoded, &mut self.code),
        }
        Ok(())
    }

    fn emit(&mut self) -> InstructionSink<'_> {
        InstructionSink::new(&mut self.code)
    }

    fn block(&self, relative_depth: u32) -> &Block {
        &self.blocks[self.blocks.len() - 1 - relative_depth as usize]
    }

    fn innermost(&mut self) -> &mut Block {
        self.blocks.last_mut().expect("the function's own block is open")
    }

    fn distance(&self, label: Label) -> u32 {
        self.depth - 1 - label.0
    }

    fn renumber(&self, relative_depth: u32) -> u32 {
        self.distance(self.block(relative_depth).label)
    }

    fn renumber_catch(&self, catch: wasmparser::Catch) -> Catch {
        match catch {
            wasmparser::Catch::One { tag, label } => Catch::One { tag, label: self.renumber(label) },
            wasmparser::Catch::OneRef { tag, label } => Catch::OneRef { tag, label: self.renumber(label) },
            wasmparser::Catch::All { label } => Catch::All { label: self.renumber(label) },
            wasmparser::Catch::AllRef { label } => Catch::AllRef { label: self.renumber(label) },
        }
    }

    /// Of an instruction whose label begins at the byte `at`.
    fn copy_branch(&mut self, encoded: &[u8], at: usize) -> Result<()> {
        let mut reader = BinaryReader::new(&encoded[at..], at);
        let label = self.renumber(reader.read_var_u32()?);
        self.code.extend(&encoded[..at]);
        label.encode(&mut self.code);
        self.code.extend(&encoded[reader.original_position()..]);
        Ok(())
    }

    fn call_hook(&mut self, kind: HookKind, access: MemArg, encoded: &[u8]) {
        match self.hooks.iter().find(|hook| hook.kind == kind && hook.memory == access.memory) {
            Some(hook) => _ = self.emit().i64_const(access.offset as i64).global_get(hook.global).call_ref(hook.ty),
            None => self.code.extend(encoded),
        }
    }

    /// Counts the label of an instruction that has just been emitted.
    fn add_label(&mut self) -> Label {
        self.depth += 1;
        Label(self.depth - 1)
    }

    fn emit_block(&mut self, params: &[ValType], results: &[ValType]) {
        let ty: BlockType = self.types.block(params, results);
        self.emit().block(ty);
    }

    fn emit_try_table(&mut self, ty: &Arrow, catches: Vec<Catch>) {
        let ty = self.types.block(&ty.params, &ty.results);
        self.emit().try_table(ty, catches);
    }

    fn open(&mut self, params: &[ValType], results: &[ValType]) -> Label {
        self.emit_block(params, results);
        self.add_label()
    }

    fn close(&mut self) {
        self.emit().end();
        self.depth -= 1;
    }

    /// After the instruction that opens it.
    fn begin_block(&mut self, ty: Arrow) {
        let label = self.add_label();
        let params = ty.params.clone();
        self.blocks.push(Block { ty, label, awaits_handler: false, landing: None, exception: 0 });
        self.begin_arm(&params);
    }

    fn begin_arm(&mut self, params: &[ValType]) {
        self.next_arm += 1;
        if self.arms[self.next_arm - 1].has_landing {
            let results = self.block(0).ty.results.clone();
            self.open(params, &results);
            self.innermost().landing = Some(self.open(params, &[ValType::EXNREF]));
        }
    }

    fn end_arm(&mut self) {
        if self.innermost().landing.take().is_some() {
            self.emit().br(1);
            self.close();
            self.emit().throw_ref();
            self.close();
        }
    }

    fn payload(&self, tag: Option<u32>) -> Vec<ValType> {
        tag.map_or_else(Vec::new, |tag| Arrow::at(self.outline, self.outline.tag_types[tag as usize]).params)
    }

    fn begin_try(&mut self, ty: Arrow) {
        let arms = self.arms;
        let body = &arms[self.next_arm];
        if body.handlers.is_empty() {
            let landing = body.delegate.and_then(|depth| self.block(depth).landing);
            let catches = landing.iter().map(|&landing| Catch::AllRef { label: self.distance(landing) }).collect();
            self.emit_try_table(&ty, catches);
            return self.begin_block(ty);
        }
        let out = self.open(&ty.params, &ty.results);
        for &(tag, handler) in body.handlers.iter().rev() {
            let mut caught = self.payload(tag);
            caught.extend(arms[handler.0].is_rethrown.then_some(ValType::EXNREF));
            self.open(&ty.params, &caught);
        }
        let catches =
            (0..).zip(&body.handlers).map(|(label, &(tag, handler))| match (tag, arms[handler.0].is_rethrown) {
                (Some(tag), false) => Catch::One { tag, label },
                (Some(tag), true) => Catch::OneRef { tag, label },
                (None, false) => Catch::All { label },
                (None, true) => Catch::AllRef { label },
            });
        self.emit_try_table(&ty, catches.collect());
        self.begin_block(ty);
        self.innermost().label = out;
        self.innermost().awaits_handler = true;
    }

    fn begin_handler(&mut self, tag: Option<u32>) {
        self.end_arm();
        if std::mem::take(&mut self.innermost().awaits_handler) {
            self.close();
        }
        let out = self.renumber(0);
        self.emit().br(out);
        self.close();
        if self.arms[self.next_arm].is_rethrown {
            let local = self.next_local;
            self.next_local += 1;
            self.innermost().exception = local;
            self.emit().local_set(local);
        }
        self.begin_arm(&self.payload(tag));
    }
}
