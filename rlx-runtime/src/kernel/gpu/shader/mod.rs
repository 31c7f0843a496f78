//! Prints a program as a WGSL compute shader, in which each thread runs one item.

mod math;
mod numbers;

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Write;

use numbers::{from_words, name, to_words};

use crate::kernel::ir::{Id, Node, Op, Program, Target, Ty};
use crate::kernel::ports::Ports;

/// The status has the deepest stack, then a flag for a loop that was cut short, then from here one word for each fault.
pub(super) const STATUS: usize = 2;
pub(super) const CUT_SHORT: usize = 1;

/// The `Window` of `kernel.wgsl`, which explains them.
pub(super) struct Parameters {
    pub(super) first: usize,
    pub(super) skipped: usize,
    pub(super) count: usize,
    pub(super) threads: usize,
    pub(super) per_item: usize,
    pub(super) depth: usize,
    pub(super) summed: usize,
}

impl Parameters {
    pub(super) fn words(&self, ports: &Ports) -> Vec<u32> {
        let mut extents: Vec<[usize; 4]> = ports.0.iter().map(|port| [port.len, 0, 0, 0]).collect();
        for (port, rows) in ports.sums(Target::Gpu) {
            extents[port] = [ports.0[port].len, rows.start, rows.len(), 0];
        }
        let own = [self.first, self.skipped, self.count, self.threads, self.per_item, self.depth, self.summed, 0];
        own.iter().chain(extents.as_flattened()).map(|&word| word as u32).collect()
    }
}

pub(super) struct Shader {
    pub(super) source: String,
    /// The ports that have a binding, in order.
    pub(super) bound: Vec<usize>,
    /// The types of its numbers.
    pub(super) types: Vec<Ty>,
    pub(super) has_stack: bool,
}

struct Printer<'a> {
    program: &'a Program,
    ports: &'a Ports,
    body: String,
    bound: Vec<usize>,
}

impl Shader {
    pub(super) fn new(program: &Program, ports: &Ports) -> Shader {
        let mut printer = Printer { program, ports, body: String::new(), bound: Vec::new() };
        printer.block(0);
        let Printer { body, bound, .. } = printer;
        let (mut types, mut has_stack) = (Vec::new(), false);
        for node in program.blocks.iter().flatten().map(|&id| &program[id]) {
            types.extend(Some(Target::Gpu.held(node.ty)).filter(|ty| !types.contains(ty)));
            has_stack |= node.op == Op::Push;
        }
        let mut source =
            include_str!("kernel.wgsl").replace("$PORTS", &format!("{}", ports.0.len())).replace("$BODY", &body);
        for (binding, &port) in (3..).zip(&bound) {
            let access = if ports.0[port].role == crate::kernel::ports::Role::Result { "read_write" } else { "read" };
            let _ = writeln!(source, "@group(0) @binding({binding}) var<storage, {access}> port{port}: array<u32>;");
        }
        source.extend(types.iter().filter(|ty| ty.is_real()).map(|&ty| math::library(ty)));
        if types.contains(&Ty::F64) {
            source.insert_str(0, "enable wgpu_f64;\n");
        }
        Shader { source, bound, types, has_stack }
    }
}

impl Printer<'_> {
    fn line(&mut self, line: &str) {
        self.body.extend([line, "\n"]);
    }

    fn ty(&self, id: Id) -> Ty {
        Target::Gpu.held(self.program[id].ty)
    }

    /// The first and the second word at `address` in a port.
    fn words(&mut self, port: usize, address: &str) -> [String; 2] {
        if !self.bound.contains(&port) {
            self.bound.push(port);
        }
        [format!("port{port}[{address}]"), format!("port{port}[{address} + 1u]")]
    }

    /// Those of one number of an element, in a port that varies by item.
    fn leaf(&mut self, port: usize, leaf: usize, element: &str) -> [String; 2] {
        let form = self.ports.0[port].form;
        let offset: usize = form.leaves()[..leaf].iter().map(|before| Target::Gpu.words(before.ty)).sum();
        self.words(port, &format!("{element} * {}u + {offset}u", form.extent(Target::Gpu)[0]))
    }

    fn block(&mut self, block: usize) {
        for &id in &self.program.blocks[block] {
            let Node { op, args, .. } = &self.program[id];
            let (ty, names) = (self.ty(id), args.iter().map(|arg| format!("v{}", arg.0)).collect::<Vec<_>>());
            let value = match *op {
                Op::Carried => continue,
                Op::Exit => names[0].clone(),
                Op::Length(port) => format!("window.ports[{port}].x"),
                Op::Item { port, leaf } => from_words(ty, self.leaf(port, leaf, "item")),
                Op::Read(port) => from_words(ty, self.words(port, &names[0])),
                Op::Pop => {
                    let words = [0, 1].map(|word| format!("v{}_{word}", id.0));
                    words[..Target::Gpu.words(ty)]
                        .iter()
                        .rev()
                        .for_each(|word| self.line(&format!("let {word} = pop();")));
                    from_words(ty, words)
                }
                Op::Loop(_) | Op::Push | Op::Check(_) | Op::Store { .. } | Op::Accumulate(_) => {
                    self.effect(*op, self.ty(args[0]), &names);
                    continue;
                }
                op => numbers::expression(op, args.first().map_or(ty, |&arg| self.ty(arg)), ty, &names),
            };
            self.line(&format!("let v{}: {} = {value};", id.0, name(ty)));
        }
    }

    /// `ty` is that of the first operand.
    fn effect(&mut self, op: Op, ty: Ty, operands: &[String]) {
        let line = match (op, operands) {
            (Op::Loop(body), [running]) => return self.repeat(body, running),
            (Op::Push, [value]) => to_words(ty, value).iter().map(|word| format!("push({word}); ")).collect(),
            (Op::Check(fault), [failed]) => format!("if {failed} {{ fail({}u); return; }}", STATUS + fault),
            (Op::Store { port, leaf }, [value, column, mask]) => {
                let places = self.leaf(port, leaf, &format!("(item * window.per_item + {column})"));
                let stores = places.iter().zip(to_words(ty, value)).map(|(place, word)| format!("{place} = {word}; "));
                format!("if {mask} {{ {} }}", stores.collect::<String>())
            }
            (Op::Accumulate(port), [value, word, mask]) => {
                let places = [0, 1].map(|next| format!("scratch[cell(window.ports[{port}].y + {word} + {next}u)]"));
                let total = format!("let total = {} + {value};", from_words(ty, places.clone()));
                let stores =
                    places.iter().zip(to_words(ty, "total")).map(|(place, word)| format!("{place} = {word}; "));
                format!("if {mask} & ({word} < window.ports[{port}].z) {{ {total} {} }}", stores.collect::<String>())
            }
            _ => unreachable!("{op:?} is no effect with these operands"),
        };
        self.line(&line);
    }

    fn repeat(&mut self, body: usize, running: &str) {
        let program = self.program;
        let lines = |line: fn(usize, usize, usize) -> String| -> String {
            program.carried(body).map(|id| line(id.0, program[id].args[0].0, program[id].args[1].0)).collect()
        };
        self.line(&lines(|own, first, _| format!("var v{own} = v{first}; ")));
        self.line(&format!("while {running} {{"));
        self.block(body);
        // All carried values change at once.
        self.line(&lines(|own, _, next| format!("let next{own} = v{next}; ")));
        self.line(&lines(|own, _, _| format!("v{own} = next{own}; ")));
        self.line("}");
    }
}
