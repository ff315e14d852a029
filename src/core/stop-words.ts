const set = (words: string): ReadonlySet<string> => new Set(words.split(/\s+/));

/** English function words. They are neither indexed nor searched. */
export const stopWords =
  set(`a about above after again against all also am an and any are as at be because been
  before being below between both but by can cannot could did do does doing down during each few for from further
  had has have having he her here hers herself him himself his how i if in into is it its itself just me might more
  most must my myself no nor not of off on once only or other our ours ourselves out over own same shall she should
  so some such than that the their theirs them themselves then there these they this those through to too under
  until up us very was we were what when where which while who whom whose why will with would you your yours
  yourself yourselves`);

/** Words that steer a conversation and name no subject. They are searchable, but are no evidence of relevance. */
export const fillerWords =
  set(`actually afternoon ahead alright already always another answer anything anyway ask
  back best bit bye cheers come continue cool current currently day decide decided done earlier else even evening
  ever everything exactly explain find fine first get give go going good goodbye got great happen hello help hey hi
  idea keep kind know last let like little look lot made make many maybe mean mention morning much need never new
  next nice nope nothing now ok okay one perfect please previous previously proceed project put question quick
  quickly really recall remember remind right said say see show something sorry sound still stuff sure take talk
  tell thank thanks thing think thought time today told try use used using want way well work yeah yep yes yet
  appreciate awesome brilliant carry excellent goodnight greetings haha heya hiya hm hmm howdy interesting
  lgtm lol mind nah nevermind oh oops pls sup thx wait welcome wow yo yup
  hola buenos buenas días tardes noches gracias muchas qué tal cómo estás vale adiós olá oi bom boa dia obrigado
  obrigada tudo bem bonjour bonsoir salut merci beaucoup ça va oui d'accord hallo guten morgen danke schön vielen dank
  bitte wie geht geht's weiter ja nein tschüss ciao buongiorno buonasera grazie hoi bedankt hej tack cześć dziękuję
  merhaba teşekkürler namaste привет здравствуйте спасибо как дела да нет хорошо مرحبا شكرا שלום תודה नमस्ते धन्यवाद`);
