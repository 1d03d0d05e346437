// A C++ program with much debug information, whose time lies in inlined templates of the standard library.
#include <algorithm>
#include <deque>
#include <iostream>
#include <map>
#include <random>
#include <regex>
#include <set>
#include <sstream>
#include <unordered_map>

namespace {

template <typename Key> Key make_key(size_t number) {
    std::stringstream stream;
    stream << number;
    Key key{};
    stream >> key;
    return key;
}

template <typename Key> size_t count_keys(std::mt19937 &random) {
    std::deque<Key> keys;
    std::generate_n(std::back_inserter(keys), 2000, [&] { return make_key<Key>(random() % 30000); });
    std::map<Key, std::vector<size_t>> places;
    std::unordered_map<Key, size_t> counts;
    for (size_t i = 0; i < keys.size(); i++) {
        places[keys[i]].push_back(i);
        counts[keys[i]]++;
    }
    std::stable_sort(keys.begin(), keys.end(), [&](const Key &a, const Key &b) { return counts[a] < counts[b]; });
    std::sort(keys.begin(), keys.end());
    return std::set<Key>(keys.begin(), keys.end()).size() + places.size();
}

size_t count_addresses(std::mt19937 &random) {
    std::ostringstream stream;
    for (int i = 0; i < 1000; i++)
        stream << "user" << random() % 1000 << (random() % 2 ? "@" : " at ") << "host" << random() % 10 << ".example ";
    std::string text = stream.str();
    std::regex address(R"((\w+)@(\w+)\.([a-z]+))");
    return static_cast<size_t>(std::distance(std::sregex_iterator(text.begin(), text.end(), address), {}));
}

} // namespace

int main() {
    std::mt19937 random(1);
    size_t total = 0;
    for (int round = 0; round < 80; round++)
        total += count_keys<int>(random) + count_keys<long>(random) + count_keys<double>(random) +
                 count_keys<std::string>(random) + count_addresses(random);
    std::cout << total << '\n';
}
