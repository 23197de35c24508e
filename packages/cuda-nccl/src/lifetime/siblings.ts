// The ranks of one group that are on this thread. They can only make their calls together, and they fail together.

import type { Membership } from "./membership.js";

/** The groups that this thread is joining, by name. */
const forming = new Map<string, { members: Membership[]; pending: number }>();

function introduce(member: Membership, members: Membership[]): void {
  for (const { link } of members) member.link.failWith(link);
  members.push(member);
  members.sort((a, b) => a.rank - b.rank);
  if (members.length > 1) for (const each of members) each.siblings = members;
}

/** Those that `join` gives for the same `groupName`, while any is pending, are siblings. */
export async function joinWithSiblings<M extends Membership | undefined>(
  groupName: string,
  join: () => Promise<M>,
): Promise<M> {
  const group = forming.get(groupName) ?? { members: [], pending: 0 };
  forming.set(groupName, group);
  group.pending++;
  try {
    const member = await join();
    if (member) introduce(member, group.members);
    return member;
  } finally {
    if (--group.pending === 0) forming.delete(groupName);
  }
}
