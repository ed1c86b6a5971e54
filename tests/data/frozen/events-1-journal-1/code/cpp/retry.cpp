namespace net {
constexpr int kLimit = 3;

template <class T>
bool Client<T>::retry(const std::vector<std::vector<int> > &tries) const {
    log(R"(one  more)", {1, 2});
    return tries.size() < kLimit;
}
}
