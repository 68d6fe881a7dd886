import { Text } from '../call/text.js';
import { PageHead } from '../parts/page.js';
import { Timeline } from '../parts/timeline.js';
import { t } from '../text/language.js';

export function SessionPage({ namespace, session }: { namespace: string; session: string }) {
  return (
    <>
      <PageHead title={t.session} aside={<Text text={`${namespace} / ${session}`} />} />
      <Timeline namespace={namespace} session={session} />
    </>
  );
}
