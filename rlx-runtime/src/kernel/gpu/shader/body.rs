//! Prints the statements of a program.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::format::{Format, TILE_ROWS};
use super::lockstep::Lockstep;
use super::numbers::{self, from_words, name, to_words};
use super::{cost, window};
use crate::kernel::gpu::status::FIRST_FAULT;
use crate::kernel::ir::{Id, Node, Op, Program, Target, Ty};
use crate::kernel::ports::Ports;

pub(super) struct Body<'a> {
    program: &'a Program,
    ports: &'a Ports,
    sums: Option<Format>,
    lockstep: &'a Lockstep,
    pub(super) text: String,
    /// The ports that it uses.
    pub(super) bound: Vec<usize>,
    /// The messages of its checks, each once.
    pub(super) faults: Vec<String>,
}

/// The position of `entry`, which joins the list if it is new.
fn position<T: PartialEq + Clone>(list: &mut Vec<T>, entry: &T) -> usize {
    list.iter().position(|known| known == entry).unwrap_or_else(|| {
        list.push(entry.clone());
        list.len() - 1
    })
}

impl<'a> Body<'a> {
    pub(super) fn new(program: &'a Program, ports: &'a Ports, sums: Option<Format>, lockstep: &'a Lockstep) -> Self {
        let mut body =
            Body { program, ports, sums, lockstep, text: String::new(), bound: Vec::new(), faults: Vec::new() };
        body.block(0);
        body
    }

    fn line(&mut self, line: &str) {
        self.text.extend([line, "\n"]);
    }

    fn ty(&self, id: Id) -> Ty {
        Target::Gpu.held(self.program[id].ty)
    }

    /// The first and the second word at `address` in a port.
    fn words(&mut self, port: usize, address: &str) -> [String; 2] {
        position(&mut self.bound, &port);
        [format!("port{port}[{address}]"), format!("port{port}[{address} + 1u]")]
    }

    /// Those of one number of an element, in a port that varies by item.
    fn leaf(&mut self, port: usize, leaf: usize, element: &str) -> [String; 2] {
        let form = self.ports.0[port].form;
        let offset: usize = form.leaves()[..leaf].iter().map(|before| Target::Gpu.words(before.ty)).sum();
        self.words(port, &format!("{element} * {}u + {offset}u", form.extent(Target::Gpu)[0]))
    }

    /// The end of the names of `push` and `pop` for this node.
    fn stack(&self, id: Id) -> &'static str {
        if self.lockstep.has(id) { "_common" } else { "" }
    }

    fn is_row(&self, id: Id) -> bool {
        matches!(self.program[id].op, Op::Accumulate(_)) && self.lockstep.has(id)
    }

    fn block(&mut self, block: usize) {
        let (ids, mut room) = (&self.program.blocks[block], 0);
        for (at, &id) in ids.iter().enumerate() {
            // Each test for room becomes a copy of the code that empties the tile, so one serves many rows.
            if self.is_row(id) {
                if room == 0 {
                    let straight = ids[at..].iter().take_while(|&&id| !matches!(self.program[id].op, Op::Loop(_)));
                    room = straight.filter(|&&id| self.is_row(id)).take(TILE_ROWS).count();
                    self.line(&format!("make_room({room}u);"));
                }
                room -= 1;
            }
            self.node(id);
        }
    }

    fn node(&mut self, id: Id) {
        let Node { op, args, .. } = &self.program[id];
        let (ty, names) = (self.ty(id), args.iter().map(|arg| format!("v{}", arg.0)).collect::<Vec<_>>());
        let value = match *op {
            Op::Carried => return,
            Op::Exit => names[0].clone(),
            Op::Length(port) => window::length(self.ports, port),
            Op::Item { port, leaf } => from_words(ty, self.leaf(port, leaf, "item")),
            Op::Read(port) => from_words(ty, self.words(port, &names[0])),
            Op::Pop => {
                let words = [0, 1].map(|word| format!("v{}_{word}", id.0));
                for word in words[..Target::Gpu.words(ty)].iter().rev() {
                    self.line(&format!("let {word} = pop{}();", self.stack(args[0])));
                }
                from_words(ty, words)
            }
            Op::Loop(_) | Op::Push | Op::Check(_) | Op::Store { .. } | Op::Accumulate(_) => {
                return self.effect(id, self.ty(args[0]), &names);
            }
            op => numbers::expression(op, args.first().map_or(ty, |&arg| self.ty(arg)), ty, &names),
        };
        self.line(&format!("let v{}: {} = {value};", id.0, name(ty)));
    }

    /// `ty` is that of the first operand.
    fn effect(&mut self, id: Id, ty: Ty, operands: &[String]) {
        let line = match (self.program[id].op, operands, self.sums) {
            (Op::Loop(body), [running], _) => return self.repeat(id, body, running),
            (Op::Push, [value], _) => {
                to_words(ty, value).iter().map(|word| format!("push{}({word}); ", self.stack(id))).collect()
            }
            (Op::Check(fault), [failed], _) => {
                let fault = FIRST_FAULT + position(&mut self.faults, &self.program.faults[fault]);
                format!("if {failed} {{ fail({fault}u); }}")
            }
            (Op::Store { port, leaf }, [value, column, mask], _) => {
                let places = self.leaf(port, leaf, &format!("(item * window.per_item + {column})"));
                let stores = places.iter().zip(to_words(ty, value)).map(|(place, word)| format!("{place} = {word}; "));
                format!("if {mask} & (state == RUNNING) {{ {} }}", stores.collect::<String>())
            }
            (Op::Accumulate(port), [value, word, mask], Some(format)) => {
                let (slot, real) = (self.slot(port, word, format), name(format.ty));
                let (counts, zero) = (format!("{mask} & (state == RUNNING)"), numbers::constant(format.ty, 0));
                if self.lockstep.has(id) {
                    format!("add_together({slot}, select({zero}, {real}({value}), {counts}));")
                } else {
                    format!("if {counts} {{ add_exactly({slot}, thread, {real}({value})); }}")
                }
            }
            (op, ..) => unreachable!("{op:?} is no effect with these operands"),
        };
        self.line(&line);
    }

    /// That of a word in a gradient. It is in no run if the word is out of bounds.
    fn slot(&self, port: usize, word: &str, format: Format) -> String {
        let words = |port| {
            format!("{} * {}u", window::length(self.ports, port), self.ports.0[port].form.extent(Target::Gpu)[0])
        };
        let before = self.ports.sums(Target::Gpu).into_iter().take_while(|(other, _)| *other != port);
        let before: String = before.map(|(other, _)| words(other) + " + ").collect();
        format!("select(~0u, ({before}{word}) / {}u, {word} < {})", format.stride, words(port))
    }

    fn repeat(&mut self, id: Id, body: usize, running: &str) {
        let program = self.program;
        let lines = |line: fn(usize, usize, usize) -> String| -> String {
            program.carried(body).map(|id| line(id.0, program[id].args[0].0, program[id].args[1].0)).collect()
        };
        self.line(&lines(|own, first, _| format!("var v{own} = v{first}; ")));
        let goes_on = if self.lockstep.has(id) { "all_go_on" } else { "goes_on" };
        self.line(&format!("while {running} && {goes_on}({}u) {{", cost::of_block(program, body)));
        self.block(body);
        // All carried values change at once.
        self.line(&lines(|own, _, next| format!("let next{own} = v{next}; ")));
        self.line(&lines(|own, _, _| format!("v{own} = next{own}; ")));
        self.line("}");
    }
}
