module Net
  class Client
    LIMIT = 3
    NOTE = <<~TEXT
      Trying
        again
    TEXT

    def retry?(tries)
      log(NOTE, 'net', [1, 2])
      tries.each { |first,| warn "try #{first}" }
      return if tries.empty?
      tries.size < LIMIT
    end
  end
end
