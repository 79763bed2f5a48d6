// The page's words, each in English and in Sinhala. "%" stands for a value.

const WORDS = {
  otherLanguage: ["සිංහල", "English"],
  tagline: ["Singlish into Sinhala, and English put right, as you type.", "ලියන අතරතුරම සිංග්ලිෂ් සිංහලට හරවයි, ඉංග්‍රීසි වැරදි හදයි."],
  privacy: ["Your text goes to this server alone, which does not store it.", "ඔබේ පෙළ යන්නේ මෙම සර්වරයට පමණයි. එය එහි ගබඩා වන්නේ නැහැ."],
  needsToken: ["This server needs its token", "මෙම සර්වරයට එහි ටෝකනය අවශ්‍යයි"],
  useToken: ["Use token", "ටෝකනය යොදන්න"],
  wrongToken: ["That token is wrong.", "ඒ ටෝකනය වැරදියි."],

  command: ["Command", "විධානය"],
  fix: ["Fix", "හදන්න"],
  translate: ["Translate", "සිංහලට"],
  correct: ["Correct", "ඉංග්‍රීසි"],
  normalize: ["Normalize", "පිළිවෙළට"],
  moderate: ["Moderate", "පරීක්ෂාව"],
  "mode.fix": ["Turns Singlish into Sinhala, corrects English and flags abuse.", "සිංග්ලිෂ් සිංහලට හරවයි, ඉංග්‍රීසි වැරදි හදයි, අපහාස පෙන්වයි."],
  "mode.translate": ["Turns Singlish into Sinhala script.", "සිංග්ලිෂ් සිංහල අකුරට හරවයි."],
  "mode.correct": ["Corrects English spelling and grammar.", "ඉංග්‍රීසි අක්ෂර වින්‍යාසය සහ ව්‍යාකරණ හදයි."],
  "mode.normalize": ["Spells out short forms, and tidies stretched words.", "කෙටි යෙදුම් දිග හරියි, ඇදලා ලියූ වචන හදයි."],
  "mode.moderate": ["Flags abuse and spam, and changes nothing.", "අපහාස සහ ස්පෑම් පෙන්වයි. පෙළ වෙනස් කරන්නේ නැහැ."],
  keepEnglish: ["Keep English words", "ඉංග්‍රීසි වචන එලෙසම"],
  spellEnglish: ["Spell them in Sinhala", "ඒවා සිංහල අකුරින්"],

  text: ["Your text", "ඔබේ පෙළ"],
  example: ["Try an example", "උදාහරණයක්"],
  result: ["Result", "ප්‍රතිඵලය"],
  working: ["Working…", "සකසමින්…"],
  copy: ["Copy", "පිටපත් කරන්න"],
  copying: ["Copying…", "පිටපත් කරමින්…"],
  copied: ["Copied", "පිටපත් කළා"],
  notCopied: ["Not copied", "පිටපත් වුණේ නැහැ"],
  unreachable: ["The server cannot be reached. Trying again.", "සර්වරයට සම්බන්ධ වෙන්න බැහැ. නැවත උත්සාහ කරමින්."],
  timedOut: ["The server did not answer in time. Trying again.", "සර්වරය වෙලාවට පිළිතුරු දුන්නේ නැහැ. නැවත උත්සාහ කරමින්."],
  retry: ["Try now", "දැන් උත්සාහ කරන්න"],
  missed: ["A step was missed: %", "එක් පියවරක් මඟ හැරුණා: %"],

  english: ["English", "ඉංග්‍රීසි"],
  singlish: ["Singlish", "සිංග්ලිෂ්"],
  sinhala: ["Sinhala", "සිංහල"],
  other: ["Other language", "වෙනත් භාෂාවක්"],
  changes0: ["no changes", "වෙනස්කම් නැහැ"],
  changes1: ["1 change", "වෙනස්කම් 1"],
  changes2: ["% changes", "වෙනස්කම් %"],
  flags0: ["no flags", "අනතුරු ඇඟවීම් නැහැ"],
  flags1: ["1 flag", "අනතුරු ඇඟවීම් 1"],
  flags2: ["% flags", "අනතුරු ඇඟවීම් %"],
  toCheck: ["% to check", "සැක සහිත %"],

  alone: ["Left as typed: nothing was found to change.", "වෙනස් කළේ නැහැ: හදන්න දෙයක් හමු වුණේ නැහැ."],
  "alone.sinhala": ["Left as typed: it is in Sinhala script already.", "වෙනස් කළේ නැහැ: මෙය දැනටමත් සිංහල අකුරින්."],
  "alone.other": ["Left as typed: it does not read as Singlish or English.", "වෙනස් කළේ නැහැ: මෙය සිංග්ලිෂ් හෝ ඉංග්‍රීසි වගේ නැහැ."],
  "alone.translate.english": ["Left as typed: it reads as English. Choose Correct to check it.", "වෙනස් කළේ නැහැ: මෙය ඉංග්‍රීසි වගෙයි. වැරදි හදන්න “ඉංග්‍රීසි” තෝරන්න."],
  "alone.correct.singlish": ["Left as typed: it reads as Singlish. Choose Translate to convert it.", "වෙනස් කළේ නැහැ: මෙය සිංග්ලිෂ් වගෙයි. හරවන්න “සිංහලට” තෝරන්න."],
  "alone.moderate": ["Left as typed: Moderate only flags.", "වෙනස් කළේ නැහැ: “පරීක්ෂාව” කරන්නේ අනතුරු ඇඟවීම පමණයි."],

  "flag.abuse": ["May be abuse: “%”", "අපහාසයක් විය හැකියි: “%”"],
  "flag.spam": ["May be a scam: “%”", "වංචාවක් විය හැකියි: “%”"],
  "flag.advert": ["May be an advert: “%”", "දැන්වීමක් විය හැකියි: “%”"],
  "flag.blocklist": ["On the block list: “%”", "තහනම් වචනයක්: “%”"],
  "flag.invite": ["An invite to another chat: “%”", "වෙනත් සමූහයකට ආරාධනාවක්: “%”"],
  "flag.link": ["A link that is not allowed: “%”", "අවසර නැති සබැඳියක්: “%”"],
  "flag.mentions": ["Mentions many people: “%”", "බොහෝ දෙනෙකු සඳහන් කරයි: “%”"],

  changes: ["Changes", "වෙනස්කම්"],
  hint: ["Choose a marked word for other readings. Yellow ones need checking.", "වෙනත් යෙදුම් බලන්න ලකුණු කළ වචනයක් තෝරන්න. කහ පාට ඒවා සැක සහිතයි."],
  readings: ["Other readings", "වෙනත් යෙදුම්"],
  suggestion: ["A suggestion, not applied. %", "යෝජනාවක් පමණයි, යෙදුවේ නැහැ. %"],
  asTyped: ["as typed", "ලියූ විදිහට"],
  added: ["Added ", "එක් කළා: "],
  removed: ["Removed ", "ඉවත් කළා: "],
  remove: ["Remove it", "ඉවත් කරන්න"],
  addNothing: ["Add nothing", "කිසිවක් එක් නොකරන්න"],
  space: ["a space", "හිස්තැනක්"],
};

// The server explains an edit in English alone, so in Sinhala its kind is named.
const KINDS_IN_SINHALA = {
  transliteration: "සිංහල අකුරින්",
  translation: "පරිවර්තනය",
  shorthand: "කෙටි යෙදුමක්",
  stretch: "ඇදලා ලියූ වචනයක්",
  unicode: "අකුරු කේතනය",
  spelling: "අක්ෂර වින්‍යාසය",
  punctuation: "විරාම ලකුණු",
  capitalization: "කැපිටල් අකුරු",
  spacing: "හිස්තැන්",
};

let isSinhala = (localStorage.getItem("language") ?? navigator.language).startsWith("si");

// Undefined for a name that has no words.
export const say = (name, value) => WORDS[name]?.[Number(isSinhala)].replace("%", () => value);

export function describe({ kind, reason }) {
  const inEnglish = reason ?? kind[0].toUpperCase() + kind.slice(1).replaceAll("_", " ");
  return (isSinhala && KINDS_IN_SINHALA[kind]) || inEnglish;
}

export function translatePage() {
  document.documentElement.lang = isSinhala ? "si" : "en";
  document.getElementById("language").lang = isSinhala ? "en" : "si";
  for (const node of document.querySelectorAll("[data-say]")) node.textContent = say(node.dataset.say);
  for (const node of document.querySelectorAll("[data-label]")) node.ariaLabel = say(node.dataset.label);
}

export function switchLanguage() {
  isSinhala = !isSinhala;
  localStorage.setItem("language", isSinhala ? "si" : "en");
  translatePage();
}
