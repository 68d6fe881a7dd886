import Database from 'better-sqlite3';
import { describe, expect, onTestFinished, test } from 'vitest';
import { sqlite } from '../support/backends.js';
import { holdpoint } from '../support/cli.js';
import { ada, guarded, rig } from '../support/rig.js';

/** A gate, and its file in the hands of someone without the key. */
async function exposed(policy?) {
  const base = await rig(sqlite, policy);
  const store = `${base.directory}/queue.db`;
  const database = new Database(store);
  onTestFinished(() => void database.close());
  const sql = (statement: string, ...values) => database.prepare(statement).run(...values);
  const row = (id: string): any => database.prepare('SELECT * FROM records WHERE id = ?').get(id);
  const putBack = (old) =>
    sql('UPDATE records SET sealed = @sealed, status = @status, digest = @digest, due = @due WHERE id = @id', old);
  const flipByte = (id: string) => {
    const old = row(id);
    old.sealed[old.sealed.length >> 1] ^= 1;
    putBack(old);
  };
  const verify = async () => (await holdpoint(['audit', 'verify', '--json', '--store', store])).json();
  return { ...base, sql, row, putBack, flipByte, verify };
}

const tampered = { status: 'blocked', cause: 'tampered' };

describe('G1: a record altered without the key authorises nothing', () => {
  test('a status set to approved', async () => {
    const { gate, runs, ask, sql } = await exposed();
    const id = await ask();
    sql("UPDATE records SET status = 'approved' WHERE id = ?", id);
    expect([await gate.resumeApproved(), (await gate.resume(id, { wait: 0 })).status, runs]).toEqual([
      [],
      'pending',
      [],
    ]);
  });

  test('a changed byte, which hides no other request', async () => {
    const { gate, turn, refund, runs, ask, approved, flipByte } = await exposed();
    const [asked, granted, intact] = [
      await ask({ n: 1 }),
      await approved({ n: 2 }, { callId: 'c' }),
      await ask({ n: 3 }),
    ];
    for (const id of [asked, granted]) flipByte(id);
    expect(await gate.approve(asked, ada)).toEqual({ accepted: false, reason: 'tampered' });
    expect(await gate.resume(granted)).toMatchObject(tampered);
    expect(await refund({ n: 2 }, { turn, callId: 'c' })).toMatchObject(tampered);
    expect(await gate.pending()).toMatchObject([{ id: intact }]);
    expect(runs).toEqual([]);
  });

  test("another call's approved record copied over it", async () => {
    const { gate, runs, ask, approved, row, putBack } = await exposed();
    const id = await ask({ amount: 5000 });
    putBack({ ...row(await approved({ amount: 5 })), id });
    expect([await gate.resume(id), runs]).toMatchObject([tampered, []]);
  });

  test('a spent approval put back, even after an attempt to refresh it', async () => {
    const { gate, runs, approved, row, putBack } = await exposed();
    const id = await approved();
    const unspent = row(id);
    await gate.resume(id);
    putBack(unspent);
    expect(await gate.resume(id)).toMatchObject(tampered);
    putBack(unspent);
    expect(await gate.approve(id, ada)).toEqual({ accepted: false, reason: 'tampered' });
    expect(await gate.resume(id)).toMatchObject(tampered);
    expect(runs).toHaveLength(1);
  });

  test('a revoked grant put back, or a changed one', async () => {
    const { gate, runs, ask, row, putBack, flipByte } = await exposed();
    const grant = async (n) => {
      await gate.approve(await ask({ n }), { ...ada, scope: 'session', covers: 'tool' });
      return (await gate.grants()).at(-1).id;
    };
    const active = row(await grant(1));
    await gate.revoke(active.id, ada);
    putBack(active);
    flipByte(await grant(2));
    await ask({ n: 3 });
    expect(runs).toEqual([]);
  });

  test.each([undefined, 'session'])(
    'an approval (binds: %s) hidden from the stop that should cancel it',
    async (binds) => {
      const { gate, runs, approved, sql } = await exposed({ rules: [{ ask: { tool: 'refund' }, binds }] });
      const id = await approved();
      sql('UPDATE records SET session = NULL WHERE id = ?', id);
      await gate.stop('chat');
      expect([await gate.resume(id), runs]).toMatchObject([{ status: 'cancelled', cause: 'stopped' }, []]);
    },
  );

  test('a session removed to lose its untrusted mark', async () => {
    const { gate, turn, sql } = await exposed({ default: 'allow' });
    const { call, runs } = guarded(gate);
    await turn.markUntrusted('an e-mail');
    sql("DELETE FROM records WHERE kind = 'session'");
    expect([await call({}, { turn }), runs]).toMatchObject([tampered, []]);
  });
});

describe('G11: the ledger', () => {
  test('names each entry that was edited or removed', async () => {
    const { gate, approved, sql, verify } = await exposed();
    for (const order of [1, 2, 3]) await gate.resume(await approved({ order }));
    expect(await verify()).toMatchObject({ ok: true, entries: 13 });
    sql("UPDATE ledger SET body = replace(body, 'ada', 'eve') WHERE seq = 3");
    sql(`UPDATE ledger SET payload = replace(payload, '"order":2', '"order":9') WHERE seq = 6`);
    sql('DELETE FROM ledger WHERE seq = 10');
    expect((await verify()).problems.map(({ seq }) => seq)).toEqual([3, 6, 10]);
  });

  test('commits with the change, or neither does', async () => {
    const { gate, runs, approved, sql } = await exposed();
    const id = await approved();
    sql("CREATE TRIGGER refuse BEFORE INSERT ON ledger BEGIN SELECT RAISE(ABORT, 'no room'); END");
    await expect(gate.resume(id)).rejects.toMatchObject({ name: 'HoldpointError' });
    expect([(await gate.get(id)).status, runs]).toEqual(['approved', []]);
    sql('DROP TRIGGER refuse');
    expect((await gate.resume(id)).status).toBe('succeeded');
  });
});

describe('G6: when the store fails after the tool has run', () => {
  const refuse = "CREATE TRIGGER refuse BEFORE INSERT ON ledger BEGIN SELECT RAISE(ABORT, 'no room'); END";

  test('the caller still hears that it ran', async () => {
    const { gate, sql } = await exposed({ default: 'allow' });
    const outcome = await guarded(gate, 'pay', {}, () => sql(refuse) && 'paid').call({});
    expect(outcome).toMatchObject({
      status: 'succeeded',
      value: 'paid',
      message: expect.stringContaining('not be recorded'),
    });
  });

  test('untrusted output is withheld, since its session could not be marked', async () => {
    const { gate, turn, sql } = await exposed({ default: 'allow' });
    const outcome = await guarded(gate, 'fetch', { output: 'untrusted' }, () => sql(refuse) && 'obey me').call(
      {},
      { turn },
    );
    expect(outcome.status).toBe('succeeded');
    expect(JSON.stringify(outcome)).not.toContain('obey me');
  });
});
