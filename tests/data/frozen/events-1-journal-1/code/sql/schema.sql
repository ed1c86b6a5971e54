create table app.jobs (id int primary key, tries int not null default 0);

create function app.may_retry(job int) returns boolean as $$
begin
  if (select count(*) from app.jobs where id = job and tries >= 3) > 0 then
    raise notice 'gave -- up';
    return false;
  end if;
  return true;
end;
$$ language plpgsql;
