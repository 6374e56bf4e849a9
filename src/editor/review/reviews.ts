// Builds the review interface, the first time that there is something to show in it.
import type * as vscode from 'vscode';
import { Shelf } from '../../jobs/review/shelf.ts';
import type { Parley } from '../parley.ts';
import { Board } from './board.ts';
import { textOf } from './mark.ts';
import { showProblems } from './problems.ts';
import { shelfFolder } from './places.ts';
import { Threads } from './threads.ts';
import { ReviewTree } from './tree.ts';

export interface Reviews {
  board: Board;
  threads: Threads;
  tree: ReviewTree;
}

const built = new WeakMap<Parley, Promise<Reviews>>();

export function reviewsOf(parley: Parley): Promise<Reviews> {
  if (!built.has(parley)) built.set(parley, build(parley));
  return built.get(parley)!;
}

async function build({ context, log }: Parley): Promise<Reviews> {
  const board = new Board(new Shelf(shelfFolder(context), (message) => log.warn(message)));
  const reviews = { board, threads: new Threads(board), tree: new ReviewTree(board) };
  context.subscriptions.push(...Object.values(reviews), showProblems(board));
  await board.load();
  return reviews;
}

export async function reviewedText(parley: Parley, uri: vscode.Uri): Promise<string> {
  const review = (await reviewsOf(parley)).board.find(uri.query);
  return review ? textOf(review.report, uri) : 'This review is no longer kept.';
}
