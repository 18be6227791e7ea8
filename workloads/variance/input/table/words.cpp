#include "workloads/variance/input/table/words.hpp"

#include <algorithm>
#include <array>
#include <bitset>
#include <initializer_list>
#include <unordered_map>
#include <utility>

namespace weir::variance {
namespace {

bool is_lower(char byte) { return byte >= 'a' && byte <= 'z'; }
bool is_joint(char byte) { return (byte >= ' ' && byte < '0') || byte == ':' || byte == '_'; }

template <class Kind>
class Vocabulary {
 public:
  /// The words of each kind are in lower case, with a comma after each.
  Vocabulary(std::initializer_list<std::pair<Kind, std::string_view>> lists) {
    for (auto [kind, list] : lists) {
      for (std::size_t end = 0; (end = list.find(',')) != list.npos; list.remove_prefix(end + 1)) {
        kinds_.emplace(list.substr(0, end), kind);
        outlines_.set(outline(list.substr(0, end)));
      }
    }
  }

  Kind operator[](std::string_view word) const {
    std::array<char, 20> lower;
    if (word.empty() || word.size() > lower.size() || !outlines_[outline(word)]) return Kind::none;
    std::ranges::transform(word, lower.begin(), [](char byte) {
      return byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte - 'A' + 'a') : byte;
    });
    const auto found = kinds_.find({lower.data(), word.size()});
    return found == kinds_.end() ? Kind::none : found->second;
  }

 private:
  static constexpr std::size_t outline_count = 1 << 15;

  // Every row's label is looked up, and its length and its two ends rule out nearly all.
  static std::size_t outline(std::string_view word) {
    return (word.size() % 32) << 10 | (word.front() & 31U) << 5 | (word.back() & 31U);
  }

  std::bitset<outline_count> outlines_;
  std::unordered_map<std::string_view, Kind> kinds_;
};

}  // namespace

Summary summary_named(std::string_view label) {
  static const Vocabulary<Summary> words{
      {Summary::total, "total,totals,grand total,"},
      {Summary::likely,
       "sum,sums,subtotal,sub-total,mean,means,average,averages,avg,median,stdev,stddev,variance,"
       "std dev,std. dev,deviation,overall,summe,gesamt,insgesamt,mittelwert,durchschnitt,somme,"
       "moyenne,suma,promedio,totale,totaal,gemiddelde,summa,"},
      {Summary::possible,
       "min,max,minimum,maximum,range,count,n,sd,std,se,sem,var,all,annual,summary,media,"}};
  // As **Total**, Mean(mm) and column_sum.
  while (!label.empty() && is_joint(label.front())) label.remove_prefix(1);
  while (!label.empty() && is_joint(label.back())) label.remove_suffix(1);
  const std::size_t first = std::ranges::find_if(label, is_joint) - label.begin();
  const Summary whole = words[label];
  if (whole != Summary::none || first == label.size()) return whole;
  const std::size_t last = std::find_if(label.rbegin(), label.rend(), is_joint) - label.rbegin();
  const Summary part =
      std::max(words[label.substr(0, first)], words[label.substr(label.size() - last)]);
  return part >= Summary::likely ? Summary::likely : Summary::none;
}

Key key_named(std::string_view name) {
  static const Vocabulary<Key> words{
      {Key::if_whole,
       "id,uid,userid,idx,index,year,yr,month,day,date,timestamp,zip,zipcode,postcode,"},
      {Key::if_first,
       "#,n,no,nr,num,number,key,code,row,run,trial,sample,subject,participant,patient,student,"
       "name,label,item,case,obs,record,serial,station,site,sensor,country,step,epoch,frame,week,"
       "hour,quarter,jahr,"},
      {Key::time, "time,t,datetime,"}};
  if (name.ends_with('.')) name.remove_suffix(1);
  if (const Key whole = words[name]; whole != Key::none) return whole;
  // As user_id, Sample ID and PassengerId.
  const std::size_t stem = name.size() - std::min<std::size_t>(name.size(), 2);
  const std::string_view end = name.substr(stem);
  if (stem > 0 && (end == "Id" || end == "ID") && is_lower(name[stem - 1])) return Key::if_whole;
  const std::string_view last = name.substr(name.find_last_of(" _-.") + 1);
  if (end == "id" || end == "Id" || end == "ID") return last == end ? Key::if_whole : Key::none;
  // As Time (s) and run_no. The day in "rain per day" is a unit.
  if (words[name.substr(0, name.find_first_of(" _(["))] == Key::time) return Key::time;
  return words[last] == Key::none ? Key::none : Key::if_first;
}

}  // namespace weir::variance
