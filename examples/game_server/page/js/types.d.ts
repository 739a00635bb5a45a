// The API's replies, as far as the page reads them. ../openapi.yaml has them in full.

type Child = Node | string | number | null | false | Child[];
type View = (view: HTMLElement, argument: string) => Promise<void>;
type Role = "player" | "expert" | "admin";
type Status = "open" | "validated" | "validated_group" | "needs_expert" | "known";
type Counts = Record<Status, number>;
type Fate = "waiting" | "agreed" | "disputed" | "expert" | "validated" | "removed";
type Naming = { species?: number[]; group?: number };

interface Name {
  kind: "species" | "group";
  id: number;
  name: string;
}
interface Card extends Name {
  parent: Name | null;
  relatives: number;
  common_name: string;
  note: string;
  references: string[];
}
interface Puzzle {
  item: number;
  pictures: string[];
  suggestions: Card[];
  scored: boolean;
}
interface Quiz {
  choices: Card[];
  questions: { picture: string; answered: boolean; points: number }[];
}
interface Session {
  number: number;
  quizzes: Quiz[];
}
interface Account {
  id: number;
  name: string;
  role: Role;
  banned: boolean;
  expertise: string;
  points: number;
  rank: number;
  votes: number;
  quiz_answers: number;
  updates: number;
  lost: number;
  new_species: Card[];
}
interface News {
  id: number;
  time: number;
  item: number;
  pictures: string[];
  fate: Fate;
  label: Card | null;
  vote: Name[];
  points: number;
  credit: number;
  lost: number;
  withdrawn: boolean;
  unread: boolean;
  can_change: boolean;
  can_undo: boolean;
}
interface PastVotes {
  news: News[];
  next: number | null;
  counts: Record<Fate, number>;
}
interface Day {
  goal: number;
  votes: number;
  points: number;
  streak: number;
  last: News | null;
}
interface Overview {
  today: Day;
  pictures: number;
  settled: number;
  helped: number;
  species: number;
  mastered: number;
  showcase: string[];
}
interface Skill {
  species: Card;
  right: number;
  answered: number;
  mastered: boolean;
}
interface Standing {
  item: number;
  file: string;
  pictures: string[];
  status: Status;
  label: Name | null;
  probability: number;
  taxon: Name | null;
  voters: number;
  by_expert: boolean;
  gone: boolean;
  version: number;
}
interface Action {
  time: number;
  by: string | null;
  action: string;
  item: number | null;
  file: string | null;
  player: string | null;
  detail: string;
}
interface Effects {
  votes: number;
  reopened: number;
  settled: number;
  relabelled: number;
}
interface Precision {
  checked: number;
  right: number;
  undecided: number;
  low: number;
  high: number;
}
interface Explanation {
  expert: Name | null;
  winner: Name;
  runner_up: Name;
  log_odds: number;
  classified: boolean;
  prior: number;
  adjustment: number;
  votes: { player: string; answer: Name; log_odds: number }[];
}
interface Moment {
  time: number;
  open: number;
  settled: number;
  needs_expert: number;
}
interface ProjectProgress {
  items: Counts;
  players: number;
  votes: number;
  quiz_answers: number;
  threshold: number;
  history: Moment[];
  precision: Precision;
  warnings: string[];
}
interface SpeciesProgress {
  species: Name;
  items: Counts;
  examples: number;
  qualified: number;
}
interface Player extends Account {
  quality: {
    accuracy: number | null;
    low: number;
    high: number;
    quiz_right: number;
    mastered: number;
    inattention: number | null;
    linked: string[];
    twins: string[];
  };
}
