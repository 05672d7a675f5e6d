//! Bodies that are nothing but control flow, for tests.

use crate::{Block, Body, Op};
use std::hash::BuildHasher;

/// A body whose blocks have these successors, up to two each. A block with none returns.
pub(crate) fn graph(edges: &[Vec<usize>]) -> Body {
    let mut body = Body::new(false);
    edges[1..].iter().for_each(|_| _ = body.add_block());
    let blocks = body.blocks().to_vec();
    for (&block, targets) in blocks.iter().zip(edges) {
        let op = match targets[..] {
            [] => Op::Return,
            [to] => Op::Br(blocks[to]),
            [yes, no, ..] => Op::CondBr([blocks[yes], blocks[no]]),
        };
        let terminator = body.create(op, &[], &[]);
        body.insert(block, 0, terminator);
    }
    body
}

/// Small graphs, among them irreducible ones and ones with dead ends and unreachable blocks.
pub(crate) fn random_graphs() -> impl Iterator<Item = Body> {
    (0..3000usize).map(|seed| {
        let size = 2 + seed % 15;
        let draw = |block: usize, purpose: u8, bound: usize| {
            let hasher = std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::default();
            hasher.hash_one((seed, block, purpose)) as usize % bound
        };
        let targets = |block: usize| match draw(block, 0, 16) {
            _ if block + 1 == size => vec![],
            0 => vec![],
            1 => vec![1 + draw(block, 1, size - 1)],
            2 | 3 => vec![1 + draw(block, 1, size - 1), block + 1],
            4..8 => vec![block + 1, (block + draw(block, 1, 5)).clamp(2, size) - 1],
            8..11 => vec![block + 1, (block + 2).min(size - 1)],
            _ => vec![block + 1],
        };
        graph(&Vec::from_iter((0..size).map(targets)))
    })
}

/// The blocks that `next` leads to from `start`, with those.
pub(crate) fn reached(start: &[Block], next: impl Fn(Block) -> Vec<Block>) -> Vec<Block> {
    let (mut found, mut work) = (Vec::new(), start.to_vec());
    while let Some(block) = work.pop() {
        if !found.contains(&block) {
            found.push(block);
            work.extend(next(block));
        }
    }
    found
}
