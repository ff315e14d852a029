import { fillerWords, stopWords } from "../stop-words.ts";
import { termsOfToken } from "../terms.ts";

const calendar = new Set(
  `monday tuesday wednesday thursday friday saturday sunday mondays tuesdays wednesdays thursdays fridays saturdays
  sundays january february march april may june july august september october november december
  feb mar apr jun jul aug sep sept oct nov dec mr mrs ms dr st ok am pm`.split(/\s+/),
);

/** Everyday words that often open a sentence, a heading or a list item. Each stands for all its forms. */
const everyday = `absolute accept access account across action add address agree ah allow almost alone along although
  amazing among analysis anyone app apply approach art assistant assume auth avoid awesome aww backup bad base
  begin behavior behaviour believe benefit besides better big block body book born branch break breakfast bring
  budget bug build business buy cache call cancel car care case cause change check child children choose city class
  clean clear click client close code coffee command comment commit common company compare complete config configure
  confirm congrats consider content context copy correct cost could count country cover coverage create critical
  custom customer dad data database date deadline dear debug default define delete deploy describe description design
  despite detail dinner disable doc document download draft drink drop due early easy east eat edit eight either
  email empty enable end enjoy ensure enter error event everybody everyone example excellent except exercise exit
  expect export fail failure false family fast feature feedback feel fetch field file film final finish five fix
  focus follow food force format four free friend full fun function general generate glad goal group guess ha haha
  half handle happy hard health hence high history hmm hold home hope house however image implement import important
  improve include index info input insert inside install instead interest issue item job join keep key king large
  late later learn least leave less life limit line link lint list load local log login logic long love low lunch main
  manage meanwhile meet member memory merge message method mine minor miss mode model mom money month move multiple
  mum music name neither network night nine nobody none north null note number oh old oops open option order otherwise
  output overall overview page part pass patch path pay people per perhaps phase pick place plan play plus point port
  prefer prepare press price print priority problem process pull purpose push query rain rather read ready real reason
  refactor release remove rename replace reply report request require research reset response rest restart result
  return review risk rule run save school search second section security see seem select send server service set
  setup seven several share ship short simple since six size skip sleep small somebody someone sometimes soon source
  south speed split staff start state status step stop store story success suggest summary support switch sync system
  table target task tea team ten test text therefore third though three thus tip title todo together tomorrow tonight
  tool top total traffic train travel true trust turn two type ugh unless unlike update upgrade upload upon usage user
  value verify version view wait walk warn watch water weather week weekend welcome west whatever whenever whether
  whoa within without world wow write wrong yay year yesterday`;

/** Endings that names of this length hardly ever have. */
const commonEnding =
  /^.{3,}(?:ing|tions?|sions?|ments?|ness|ous|ful|able|ency)$|^.{5,}(?:ly|ity|[ae]nce|ed)$/;

let stems: ReadonlySet<string> | undefined;

/** A lower-case word that is no name even with a capital in mid-sentence. */
export function isNeverName(word: string): boolean {
  return word.length < 2 || stopWords.has(word) || calendar.has(word);
}

/** A lower-case word whose capital, at the start of a sentence, says nothing. */
export function isCommon(word: string): boolean {
  stems ??= new Set([...everyday.split(/\s+/), ...fillerWords].flatMap(termsOfToken));
  return (
    stopWords.has(word) ||
    calendar.has(word) ||
    commonEnding.test(word) ||
    stems.has(termsOfToken(word)[0] ?? "")
  );
}
