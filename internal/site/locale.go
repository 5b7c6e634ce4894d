package site

import "strings"

// languageCodes is ISO 639-1.
const languageCodes = " aa ab ae af ak am an ar as av ay az ba be bg bi bm bn bo br bs ca ce ch co cr cs cu cv cy da de dv dz" +
	" ee el en eo es et eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha he hi ho hr ht hu hy hz ia id ie ig ii ik io is it iu" +
	" ja jv ka kg ki kj kk kl km kn ko kr ks ku kv kw ky la lb lg li ln lo lt lu lv mg mh mi mk ml mn mr ms mt my na nb nd" +
	" ne ng nl nn no nr nv ny oc oj om or os pa pi pl ps pt qu rm rn ro ru rw sa sc sd se sg si sk sl sm sn so sq sr ss st" +
	" su sv sw ta te tg th ti tk tl tn to tr ts tt tw ty ug uk ur uz ve vi vo wa wo xh yi yo za zh zu "

// LooksLikeLocale accepts es, en-US, pt_BR, zh-Hans and, with its region, a code of three letters: ckb-IR.
func LooksLikeLocale(name string) bool {
	if len(name) == len("ckb-IR") && (name[3] == '-' || name[3] == '_') && strings.Trim(name[4:], "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == "" {
		return name[:3] == strings.ToLower(name[:3])
	}
	if len(name) < 2 || len(name) > len("zh-Hant-TW") || !strings.Contains(languageCodes, " "+name[:2]+" ") {
		return false
	}
	return len(name) == 2 || (name[2] == '-' || name[2] == '_') && len(name) >= len("pt-BR")
}
