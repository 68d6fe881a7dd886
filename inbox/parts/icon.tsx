const PATHS = {
  queue: 'M2.5 11.5 5 4h10l2.5 7.5V16h-15zM2.5 11.5H7l1 2h4l1-2h4.5',
  grants: 'M9.5 10.5 16.5 3.5M14 6l2.5 2.5M10.5 13a3.5 3.5 0 1 1-7 0 3.5 3.5 0 0 1 7 0',
  history: 'M10 6v4l2.5 2M17 10a7 7 0 1 1-14 0 7 7 0 0 1 14 0',
  insights: 'M4 16.5v-5M10 16.5v-13M16 16.5v-8',
  yes: 'm4.5 10.5 3.5 3.5 7.5-8',
  no: 'm5.5 5.5 9 9M14.5 5.5l-9 9',
  neither: 'M5 10h10',
  warning: 'M10 3 2.5 16.5h15zM10 8.5v3M10 14v.1',
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 20 20" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
